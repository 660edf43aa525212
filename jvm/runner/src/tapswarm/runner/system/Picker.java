package tapswarm.runner.system;

import android.app.Activity;
import android.app.ActivityThread;
import android.content.ClipData;
import android.content.Intent;
import android.net.Uri;
import android.provider.ContactsContract;
import android.provider.MediaStore;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import java.util.function.Supplier;
import tapswarm.runner.providers.ContactsProvider;
import tapswarm.runner.providers.DocumentsProvider;
import tapswarm.runner.providers.MediaProvider;
import tapswarm.runner.providers.SampleFiles;

/** A picker or a camera, which answers with a sample as soon as it is in front. */
final class Picker extends StandIn {
  private final Supplier<Intent> answer;

  private Picker(Supplier<Intent> answer) {
    super("Picker");
    this.answer = answer;
  }

  /** Empty unless the intent asks for something that the phone has a sample of. */
  static Optional<StandIn> of(Intent intent, String type, SystemServer system) {
    if (Intent.ACTION_CHOOSER.equals(intent.getAction())) {
      // Reading one extra leaves the others parcelled, which may be of the app's own classes.
      Intent target = intent.getParcelableExtra(Intent.EXTRA_INTENT, Intent.class);
      return target == null ? Optional.empty() : of(target, target.getType(), system);
    }
    String wanted = String.valueOf(type);
    Supplier<Intent> answer =
        switch (String.valueOf(intent.getAction())) {
          case "android.intent.action.PICK", "android.intent.action.GET_CONTENT" ->
              pick(intent, wanted, system);
          case "android.provider.action.PICK_IMAGES" -> () -> giving(MediaProvider.SAMPLE_IMAGE);
          case "android.intent.action.OPEN_DOCUMENT" ->
              () -> giving(DocumentsProvider.sample(wanted));
          case "android.intent.action.OPEN_DOCUMENT_TREE" ->
              () -> giving(DocumentsProvider.sampleTree());
          case "android.intent.action.CREATE_DOCUMENT" ->
              () -> giving(DocumentsProvider.create(intent.getStringExtra(Intent.EXTRA_TITLE)));
          case "android.media.action.IMAGE_CAPTURE" -> () -> photograph(intent, system);
          default -> null;
        };
    return Optional.ofNullable(answer).map(Picker::new);
  }

  private static Supplier<Intent> pick(Intent intent, String type, SystemServer system) {
    String subject = type + " " + intent.getData();
    if (subject.contains(ContactsContract.AUTHORITY)
        || subject.matches("vnd\\..*(contact|phone|email).*")) {
      system.providers.grantPickedContact();
      return () -> giving(ContactsProvider.sample(subject));
    }
    if (subject.contains("image") || subject.contains("audio")) {
      return () ->
          giving(
              subject.contains("image") ? MediaProvider.SAMPLE_IMAGE : MediaProvider.SAMPLE_AUDIO);
    }
    // A place (`geo:`) or the like is no document, and the app would take one for its answer.
    String scheme = intent.getScheme();
    boolean isFile = scheme == null || scheme.equals("content") || scheme.equals("file");
    return isFile && !subject.contains("video")
        ? () -> giving(DocumentsProvider.sample(type))
        : null;
  }

  private static Intent giving(Uri uri) {
    Intent result = new Intent().setData(uri);
    result.setClipData(ClipData.newRawUri("", uri));
    return result.addFlags(
        Intent.FLAG_GRANT_READ_URI_PERMISSION
            | Intent.FLAG_GRANT_WRITE_URI_PERMISSION
            | Intent.FLAG_GRANT_PERSISTABLE_URI_PERMISSION);
  }

  private static Intent photograph(Intent request, SystemServer system) {
    Uri output = request.getParcelableExtra(MediaStore.EXTRA_OUTPUT, Uri.class);
    if (output == null) {
      return new Intent("inline-data").putExtra("data", SampleFiles.picture(160, 120, 0));
    }
    // The file may be behind the app's own provider, whose code must run on one of its threads.
    system.later(() -> savePhoto(output));
    return new Intent();
  }

  private static void savePhoto(Uri output) {
    try (OutputStream file =
        ActivityThread.currentApplication().getContentResolver().openOutputStream(output)) {
      file.write(SampleFiles.photo(0));
    } catch (IOException unwritable) {
      android.util.Log.w("Camera", "Could not save the photo", unwritable);
    }
  }

  @Override
  boolean answerUnasked(ActivityRecord self) {
    if (self.caller == null) {
      return false;
    }
    self.finish(Activity.RESULT_OK, answer.get());
    return true;
  }
}
