package tapswarm.runner.providers;

import android.content.ContentValues;
import android.net.Uri;
import android.os.ParcelFileDescriptor;
import android.provider.MediaStore;
import android.provider.MediaStore.Audio;
import android.provider.MediaStore.Files.FileColumns;
import android.provider.MediaStore.Images;
import android.provider.MediaStore.MediaColumns;
import java.io.File;
import java.io.FileNotFoundException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import tapswarm.boot.PhonePaths;
import tapswarm.boot.VirtualTime;

/** The media store, which lists the {@link SampleFiles} and whatever the app adds. */
public final class MediaProvider extends TableProvider {
  public static final Uri SAMPLE_IMAGE = Uri.parse("content://media/external/images/media/1");
  public static final Uri SAMPLE_AUDIO =
      Uri.parse("content://media/external/audio/media/" + (SampleFiles.PHOTOS.size() + 1));

  @Override
  void addSamples() {
    createTable(
        "files", List.of(FileColumns.class, Images.ImageColumns.class, Audio.AudioColumns.class));
    SampleFiles.PHOTOS.forEach(photo -> add(Images.Media.EXTERNAL_CONTENT_URI, photo));
    add(Audio.Media.EXTERNAL_CONTENT_URI, SampleFiles.SOUND);
    add(MediaStore.Downloads.EXTERNAL_CONTENT_URI, SampleFiles.TEXT);
  }

  private void add(Uri collection, File file) {
    ContentValues values = new ContentValues();
    values.put(MediaColumns.DATA, file.getPath());
    values.put(MediaColumns.WIDTH, SampleFiles.PHOTO_WIDTH);
    values.put(MediaColumns.HEIGHT, SampleFiles.PHOTO_HEIGHT);
    values.put(MediaColumns.ORIENTATION, 0);
    values.put(MediaColumns.DURATION, SampleFiles.SOUND_MILLIS);
    values.put(MediaColumns.ARTIST, "Sample artist");
    values.put(MediaColumns.ALBUM, "Sample album");
    values.put(Audio.AudioColumns.IS_MUSIC, 1);
    insert(collection, values);
  }

  private static String collection(List<String> path) {
    return path.size() > 1 ? path.get(1) : "";
  }

  private static int mediaType(List<String> path) {
    return switch (collection(path)) {
      case "images" -> FileColumns.MEDIA_TYPE_IMAGE;
      case "audio" -> FileColumns.MEDIA_TYPE_AUDIO;
      case "video" -> FileColumns.MEDIA_TYPE_VIDEO;
      default -> FileColumns.MEDIA_TYPE_NONE;
    };
  }

  /** A path is a volume, a collection and perhaps a table, as in {@code external/images/media}. */
  @Override
  Rows rowsOf(List<String> path) {
    if (path.isEmpty() || path.getFirst().equals(MediaStore.VOLUME_INTERNAL)) {
      return super.rowsOf(path);
    }
    return switch (path.getLast()) {
      case "file" -> new Rows("files", null);
      case "media", "downloads" -> new Rows("files", "media_type = " + mediaType(path));
      default -> super.rowsOf(path);
    };
  }

  @Override
  void complete(Uri uri, ContentValues values) {
    if (!rowsOf(uri.getPathSegments()).table().equals("files")) {
      return;
    }
    long now = VirtualTime.currentTimeMillis();
    String folder =
        Objects.requireNonNullElse(values.getAsString(MediaColumns.RELATIVE_PATH), "Download");
    String name =
        Objects.requireNonNullElse(
            values.getAsString(MediaColumns.DISPLAY_NAME), String.valueOf(now));
    File file =
        new File(
                Objects.requireNonNullElse(
                    values.getAsString(MediaColumns.DATA),
                    PhonePaths.SHARED_STORAGE + "/" + folder + "/" + name))
            .getAbsoluteFile();
    ContentValues given = new ContentValues(values);
    values.put(MediaColumns.DATA, file.getPath());
    values.put(MediaColumns.DISPLAY_NAME, file.getName());
    values.put(MediaColumns.TITLE, file.getName().replaceFirst("\\.[^.]*$", ""));
    values.put(MediaColumns.MIME_TYPE, SampleFiles.mimeType(file));
    values.put(MediaColumns.SIZE, file.length());
    values.put(MediaColumns.DATE_ADDED, now / 1000);
    values.put(MediaColumns.DATE_MODIFIED, now / 1000);
    values.put(MediaColumns.DATE_TAKEN, now);
    values.put(
        MediaColumns.BUCKET_ID,
        String.valueOf(file.getParent()).toLowerCase(Locale.ROOT).hashCode());
    values.put(
        MediaColumns.BUCKET_DISPLAY_NAME, new File(String.valueOf(file.getParent())).getName());
    values.put(FileColumns.MEDIA_TYPE, mediaType(uri.getPathSegments()));
    values.putAll(given);
  }

  @Override
  public ParcelFileDescriptor openFile(Uri uri, String mode) throws FileNotFoundException {
    String path = valueOf(uri, MediaColumns.DATA);
    if (path == null) {
      throw new FileNotFoundException("No item at " + uri);
    }
    new File(path).getParentFile().mkdirs();
    return ParcelFileDescriptor.open(new File(path), ParcelFileDescriptor.parseMode(mode));
  }

  @Override
  public String getType(Uri uri) {
    List<String> path = uri.getPathSegments();
    if (!path.isEmpty() && path.getLast().matches("\\d+")) {
      return valueOf(uri, MediaColumns.MIME_TYPE);
    }
    return switch (collection(path)) {
      case "images" -> Images.Media.CONTENT_TYPE;
      case "audio" -> Audio.Media.CONTENT_TYPE;
      case "video" -> MediaStore.Video.Media.CONTENT_TYPE;
      default -> null;
    };
  }
}
