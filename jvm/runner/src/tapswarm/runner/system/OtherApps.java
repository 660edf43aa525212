package tapswarm.runner.system;

import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.content.pm.Signature;
import android.os.Build;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.robolectric.RuntimeEnvironment;

/**
 * The apps that a new phone comes with, as far as intents can tell. An intent that none of them
 * would take finds no activity here either.
 */
public final class OtherApps {
  public static final String HOME = "com.android.launcher3";
  static final String PERMISSION_CONTROLLER = "com.google.android.permissioncontroller";
  private static final String SETTINGS = "com.android.settings";
  private static final String BROWSER = "com.android.chrome";
  private static final String STAND_IN = "com.android.standin";

  static final List<String> PACKAGES =
      List.of("android", HOME, PERMISSION_CONTROLLER, SETTINGS, BROWSER, STAND_IN);

  private static final Set<String> WEB_SCHEMES = Set.of("http", "https");
  private static final Set<String> VIEWED_SCHEMES =
      Set.of(
          "content", "file", "geo", "google.navigation", "mailto", "market", "sms", "smsto", "tel");

  private OtherApps() {}

  static Optional<ActivityInfo> resolve(Intent intent, String type) {
    if (intent.getComponent() != null) {
      return Optional.of(intent.getComponent())
          .filter(name -> isPreinstalled(name.getPackageName()))
          .map(name -> activity(name.getPackageName(), name.getClassName()));
    }
    String action = String.valueOf(intent.getAction());
    String scheme = String.valueOf(intent.getScheme());
    if (action.equals(PackageManager.ACTION_REQUEST_PERMISSIONS)) {
      return Optional.of(
          activity(
              PERMISSION_CONTROLLER,
              "com.android.permissioncontroller.permission.ui.GrantPermissionsActivity"));
    }
    boolean isViewing = action.equals(Intent.ACTION_VIEW) || intent.getAction() == null;
    boolean isHandled =
        isViewing
            ? WEB_SCHEMES.contains(scheme) || VIEWED_SCHEMES.contains(scheme) || type != null
            : action.startsWith("android.") || action.startsWith("com.android.");
    boolean hasOwnCategory =
        intent.getCategories() != null
            && !intent.getCategories().stream()
                .allMatch(
                    category ->
                        category.matches(
                            "android\\.intent\\.category\\.(APP_.*|BROWSABLE|DEFAULT|HOME|LAUNCHER|OPENABLE)"));
    String owner = intent.getPackage();
    if (!isHandled || hasOwnCategory || owner != null && !isPreinstalled(owner)) {
      return Optional.empty();
    }
    if (intent.hasCategory(Intent.CATEGORY_HOME)) {
      return Optional.of(launcher());
    }
    if (owner == null && action.startsWith("android.settings.")) {
      owner = SETTINGS;
    } else if (owner == null) {
      owner = isViewing && WEB_SCHEMES.contains(scheme) ? BROWSER : STAND_IN;
    }
    return Optional.of(activity(owner, owner + ".MainActivity"));
  }

  private static boolean isPreinstalled(String packageName) {
    return PACKAGES.contains(packageName) || packageName.startsWith("com.android.");
  }

  static ActivityInfo launcher() {
    return activity(HOME, HOME + ".Launcher");
  }

  private static ActivityInfo activity(String packageName, String className) {
    ActivityInfo info = new ActivityInfo();
    info.packageName = packageName;
    info.name = className;
    info.exported = true;
    info.applicationInfo = applicationInfo(packageName);
    return info;
  }

  /** Null if there is no such app. */
  public static ApplicationInfo applicationInfo(String packageName) {
    if (!isPreinstalled(packageName)) {
      return null;
    }
    ApplicationInfo info = new ApplicationInfo();
    info.packageName = packageName;
    info.processName = packageName;
    info.nonLocalizedLabel = label(packageName);
    info.uid = android.os.Process.SYSTEM_UID;
    info.flags = ApplicationInfo.FLAG_SYSTEM | ApplicationInfo.FLAG_INSTALLED;
    info.targetSdkVersion = Build.VERSION.SDK_INT;
    // Every app's resources can be opened, and these apps have only the framework's.
    info.sourceDir = RuntimeEnvironment.getAndroidFrameworkJarPath().toString();
    info.publicSourceDir = info.sourceDir;
    return info;
  }

  static String label(String packageName) {
    return switch (packageName) {
      case HOME -> "Home screen";
      case SETTINGS -> "Settings";
      case BROWSER -> "Browser";
      default -> "Another app";
    };
  }

  /** Null if there is no such app. */
  @SuppressWarnings("deprecation") // Apps still read the old field of signatures.
  static PackageInfo packageInfo(String packageName) {
    PackageInfo info = new PackageInfo();
    info.packageName = packageName;
    info.versionName = Build.VERSION.RELEASE;
    info.setLongVersionCode(Build.VERSION.SDK_INT);
    info.signatures = new Signature[] {new Signature("00")};
    info.applicationInfo = applicationInfo(packageName);
    return info.applicationInfo == null ? null : info;
  }
}
