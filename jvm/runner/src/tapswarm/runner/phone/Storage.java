package tapswarm.runner.phone;

import android.content.pm.ApplicationInfo;
import android.provider.Settings;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tapswarm.boot.PhonePaths;
import tapswarm.runner.app.FrameworkStatics;
import tapswarm.runner.providers.SampleFiles;

/** All that the phone stores, in one folder under its home. A later runner finds it as it was. */
final class Storage {
  private static final List<String> SWITCHED_OFF =
      List.of(
          Settings.Global.ADB_ENABLED,
          Settings.Global.AIRPLANE_MODE_ON,
          Settings.Global.ANIMATOR_DURATION_SCALE,
          Settings.Global.DEVELOPMENT_SETTINGS_ENABLED,
          Settings.Global.TRANSITION_ANIMATION_SCALE,
          Settings.Global.WINDOW_ANIMATION_SCALE);

  private final Path root;

  private final Path temporary;

  Storage(Path home, Path fonts) {
    root = home.resolve("phone");
    temporary = home.resolve("tmp");
    PhonePaths.setFolders(root.toString(), fonts.toString());
  }

  Path permissionsFile() {
    return root.resolve("permissions");
  }

  void prepare(ApplicationInfo app) throws IOException {
    if (!Files.exists(root)) {
      createFolder(PhonePaths.SHARED_STORAGE);
      SampleFiles.write();
    }
    createFolder(app.credentialProtectedDataDir);
    createFolder(app.deviceProtectedDataDir);
    Files.writeString(Path.of("/proc/self/cmdline"), app.packageName + "\0");
    Settings.Secure.putString(null, Settings.Secure.ANDROID_ID, "7a9c0d4e5f612b38");
    Settings.Secure.putString(
        null, Settings.Secure.DEFAULT_INPUT_METHOD, "com.android.inputmethod.latin/.LatinIME");
    SWITCHED_OFF.forEach(name -> Settings.Global.putString(null, name, "0"));
    Settings.System.putString(null, Settings.System.SCREEN_BRIGHTNESS, "128");
    Settings.System.putString(null, Settings.System.SCREEN_BRIGHTNESS_MODE, "0");
    Settings.System.putString(null, Settings.System.SCREEN_OFF_TIMEOUT, "1800000");
    Settings.System.putString(null, Settings.System.ACCELEROMETER_ROTATION, "0");
  }

  private static void createFolder(String onPhone) throws IOException {
    Files.createDirectories(Path.of(PhonePaths.onHost(onPhone)));
  }

  /** The app must be stopped. */
  void clear(ApplicationInfo app) throws IOException {
    // The app is not running, so nothing can swap a folder for a link while this is under way.
    MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
    // The JDK puts the app's temporary files here, beside Robolectric's own folder.
    for (Path file : MoreFiles.listFiles(temporary)) {
      if (!file.getFileName().toString().startsWith("robolectric-")) {
        MoreFiles.deleteRecursively(file, RecursiveDeleteOption.ALLOW_INSECURE);
      }
    }
    FrameworkStatics.forgetStoredData();
    prepare(app);
  }
}
