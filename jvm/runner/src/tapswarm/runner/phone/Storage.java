package tapswarm.runner.phone;

import android.content.pm.ApplicationInfo;
import android.provider.Settings;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import tapswarm.boot.PhonePaths;
import tapswarm.runner.app.FrameworkStatics;
import tapswarm.runner.providers.SampleFiles;

/** All that the phone stores, in one folder under its home. A later runner finds it as it was. */
final class Storage {
  private final Path root;

  Storage(Path home) {
    root = home.resolve("phone");
    PhonePaths.setRoot(root.toString());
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
    Settings.Secure.putString(null, Settings.Secure.ANDROID_ID, "7a9c0d4e5f612b38");
    Settings.Global.putString(null, Settings.Global.ANIMATOR_DURATION_SCALE, "0");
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
    FrameworkStatics.forgetStoredData();
    prepare(app);
  }
}
