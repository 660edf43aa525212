package tapswarm.runner.system;

import android.content.ComponentName;
import android.content.Intent;
import android.content.IntentFilter;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.ComponentInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.content.pm.PackageParser;
import android.content.pm.PermissionInfo;
import android.content.pm.ProviderInfo;
import android.content.pm.ServiceInfo;
import android.content.pm.pkg.FrameworkPackageUserState;
import android.os.storage.StorageManager;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tapswarm.boot.VirtualTime;
import tapswarm.runner.log.OwnLimits;

/** The app's manifest, as Android's own parser reads it. Each answer is a fresh copy. */
public final class InstalledApp {
  public static final int UID = 10_100;

  private static final FrameworkPackageUserState STATE = FrameworkPackageUserState.DEFAULT;
  private static final int WITH_EVERYTHING =
      PackageManager.GET_META_DATA | PackageManager.GET_URI_PERMISSION_PATTERNS;

  private final PackageParser.Package manifest;
  private final long installedAt = VirtualTime.currentTimeMillis();
  private final Map<ComponentName, Integer> enabledSettings = new HashMap<>();

  /** Components are declared in the base APK, and splits add code and resources. */
  public InstalledApp(List<Path> apks) throws PackageParser.PackageParserException {
    List<String> splitNames = new ArrayList<>();
    List<String> splitPaths = new ArrayList<>();
    Path base = apks.getFirst();
    for (Path apk : apks.size() > 1 ? apks : List.<Path>of()) {
      String split = PackageParser.parseApkLite(apk.toFile(), 0).splitName;
      if (split == null) {
        base = apk;
      } else {
        splitNames.add(split);
        splitPaths.add(apk.toString());
      }
    }
    manifest = ManifestParser.parse(base);
    manifest.mSigningDetails = ApkSignatures.read(base);

    ApplicationInfo info = manifest.applicationInfo;
    info.uid = UID;
    info.sourceDir = base.toString();
    info.publicSourceDir = info.sourceDir;
    if (!splitNames.isEmpty()) {
      info.splitNames = splitNames.toArray(String[]::new);
      info.splitSourceDirs = splitPaths.toArray(String[]::new);
      info.splitPublicSourceDirs = info.splitSourceDirs;
    }
    info.initForUser(0);
    info.nativeLibraryDir = info.dataDir + "/lib";
    info.storageUuid = StorageManager.UUID_DEFAULT;

    info.setVersionCode(manifest.getLongVersionCode());
  }

  public String packageName() {
    return manifest.packageName;
  }

  /** Null if the manifest gives none. */
  public String versionName() {
    return manifest.mVersionName;
  }

  int targetSdk() {
    return manifest.applicationInfo.targetSdkVersion;
  }

  List<String> requestedPermissions() {
    return manifest.requestedPermissions;
  }

  /** Null unless the app declares that permission itself. */
  PermissionInfo declaredPermission(String name) {
    return manifest.permissions.stream()
        .filter(permission -> permission.info.name.equals(name))
        .map(permission -> Ipc.copy(permission.info, PermissionInfo.CREATOR))
        .findFirst()
        .orElse(null);
  }

  public ApplicationInfo applicationInfo() {
    return new ApplicationInfo(
        PackageParser.generateApplicationInfo(manifest, WITH_EVERYTHING, STATE, 0));
  }

  PackageInfo packageInfo(int flags, Set<String> granted) {
    return PackageParser.generatePackageInfo(
        manifest, new int[0], flags, installedAt, installedAt, granted, STATE, 0);
  }

  List<ActivityInfo> activities(Intent intent, String type, boolean needsDefault) {
    return matching(manifest.activities, intent, type, needsDefault).stream()
        .map(this::describe)
        .toList();
  }

  List<ActivityInfo> receivers(Intent intent, String type) {
    return matching(manifest.receivers, intent, type, false).stream().map(this::describe).toList();
  }

  List<ServiceInfo> services(Intent intent, String type) {
    return matching(manifest.services, intent, type, false).stream().map(this::describe).toList();
  }

  List<ProviderInfo> providers() {
    return manifest.providers.stream()
        .filter(provider -> isEnabled(provider.info))
        .map(this::describe)
        .sorted((first, second) -> Integer.compare(second.initOrder, first.initOrder))
        .toList();
  }

  Optional<ActivityInfo> activity(ComponentName name) {
    return named(manifest.activities, name).map(this::describe);
  }

  Optional<ActivityInfo> receiver(ComponentName name) {
    return named(manifest.receivers, name).map(this::describe);
  }

  Optional<ServiceInfo> service(ComponentName name) {
    return named(manifest.services, name).map(this::describe);
  }

  Optional<ProviderInfo> provider(ComponentName name) {
    return named(manifest.providers, name).map(this::describe);
  }

  private ActivityInfo describe(PackageParser.Activity activity) {
    return new ActivityInfo(
        PackageParser.generateActivityInfo(activity, WITH_EVERYTHING, STATE, 0));
  }

  private ServiceInfo describe(PackageParser.Service service) {
    return new ServiceInfo(PackageParser.generateServiceInfo(service, WITH_EVERYTHING, STATE, 0));
  }

  private ProviderInfo describe(PackageParser.Provider provider) {
    return new ProviderInfo(
        PackageParser.generateProviderInfo(provider, WITH_EVERYTHING, STATE, 0));
  }

  int enabledSetting(ComponentName name) {
    return enabledSettings.getOrDefault(name, PackageManager.COMPONENT_ENABLED_STATE_DEFAULT);
  }

  void setEnabledSetting(ComponentName name, int setting) {
    enabledSettings.put(name, setting);
  }

  void forgetEnabledSettings() {
    enabledSettings.clear();
  }

  boolean isInMainProcess(ComponentInfo info) {
    return info.processName == null
        || info.processName.equals(manifest.applicationInfo.processName);
  }

  /** Called when a component starts. */
  void noteIfOwnProcess(ComponentInfo info) {
    if (!isInMainProcess(info)) {
      OwnLimits.note("The process " + info.processName + " runs inside the app's main process");
    }
  }

  boolean isEnabled(ComponentInfo info) {
    int setting = enabledSetting(info.getComponentName());
    return setting == PackageManager.COMPONENT_ENABLED_STATE_ENABLED
        || setting == PackageManager.COMPONENT_ENABLED_STATE_DEFAULT && info.enabled;
  }

  private static <T extends PackageParser.Component<?>> Optional<T> named(
      List<T> declared, ComponentName name) {
    return declared.stream().filter(each -> each.getComponentName().equals(name)).findFirst();
  }

  private <T extends PackageParser.Component<?>> List<T> matching(
      List<T> declared, Intent intent, String type, boolean needsDefault) {
    return declared.stream()
        .filter(component -> takes(component, intent, type, needsDefault))
        .filter(component -> isEnabled(infoOf(component)))
        .toList();
  }

  private boolean takes(
      PackageParser.Component<?> component, Intent intent, String type, boolean needsDefault) {
    if (intent.getComponent() != null) {
      return intent.getComponent().equals(component.getComponentName());
    }
    boolean isForOtherApp =
        intent.getPackage() != null && !intent.getPackage().equals(packageName());
    return !isForOtherApp
        && component.intents.stream()
            .filter(filter -> !needsDefault || filter.hasCategory(Intent.CATEGORY_DEFAULT))
            .anyMatch(filter -> matches(filter, intent, type));
  }

  static boolean matches(IntentFilter filter, Intent intent, String type) {
    if (intent.getAction() == null && intent.getData() == null && type == null) {
      return false;
    }
    Set<String> categories = intent.getCategories();
    return filter.match(
            intent.getAction(), type, intent.getScheme(), intent.getData(), categories, "")
        >= 0;
  }

  private static ComponentInfo infoOf(PackageParser.Component<?> component) {
    return component instanceof PackageParser.Service service
        ? service.info
        : ((PackageParser.Activity) component).info;
  }
}
