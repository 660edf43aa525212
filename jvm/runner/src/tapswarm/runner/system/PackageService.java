package tapswarm.runner.system;

import android.content.ComponentName;
import android.content.Intent;
import android.content.IntentFilter;
import android.content.pm.ActivityInfo;
import android.content.pm.ApplicationInfo;
import android.content.pm.ComponentInfo;
import android.content.pm.FeatureInfo;
import android.content.pm.IPackageInstaller;
import android.content.pm.IPackageManager;
import android.content.pm.InstallSourceInfo;
import android.content.pm.PackageInfo;
import android.content.pm.PackageManager;
import android.content.pm.ParceledListSlice;
import android.content.pm.ProviderInfo;
import android.content.pm.ResolveInfo;
import android.content.pm.ServiceInfo;
import android.os.Parcelable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tapswarm.runner.providers.SystemProviders;

/** Answers the app's {@code PackageManager}. */
final class PackageService extends IPackageManager.Default {
  private static final List<String> FEATURES =
      List.of(
          PackageManager.FEATURE_APP_WIDGETS,
          PackageManager.FEATURE_CAMERA,
          PackageManager.FEATURE_CAMERA_ANY,
          PackageManager.FEATURE_FAKETOUCH,
          PackageManager.FEATURE_LOCATION,
          PackageManager.FEATURE_PRINTING,
          PackageManager.FEATURE_SCREEN_LANDSCAPE,
          PackageManager.FEATURE_SCREEN_PORTRAIT,
          PackageManager.FEATURE_TOUCHSCREEN,
          PackageManager.FEATURE_TOUCHSCREEN_MULTITOUCH,
          PackageManager.FEATURE_TOUCHSCREEN_MULTITOUCH_DISTINCT,
          PackageManager.FEATURE_WEBVIEW,
          PackageManager.FEATURE_WIFI);

  private final InstalledApp app;
  private final Permissions permissions;

  PackageService(InstalledApp app, Permissions permissions) {
    this.app = app;
    this.permissions = permissions;
  }

  private boolean isApp(String packageName) {
    return app.packageName().equals(packageName);
  }

  private Stream<String> packages() {
    return Stream.concat(Stream.of(app.packageName()), OtherApps.PACKAGES.stream());
  }

  /** The app's own activities come first, as if the user always chose the app. */
  List<ActivityInfo> activities(Intent intent, String type, boolean needsDefault) {
    List<ActivityInfo> found = new ArrayList<>(app.activities(intent, type, needsDefault));
    OtherApps.resolve(intent, type).ifPresent(found::add);
    return found;
  }

  @Override
  public PackageInfo getPackageInfo(String name, long flags, int user) {
    return isApp(name)
        ? app.packageInfo((int) flags, permissions.granted())
        : OtherApps.packageInfo(String.valueOf(name));
  }

  @Override
  public ApplicationInfo getApplicationInfo(String name, long flags, int user) {
    return isApp(name) ? app.applicationInfo() : OtherApps.applicationInfo(String.valueOf(name));
  }

  @Override
  public ParceledListSlice<?> getInstalledPackages(long flags, int user) {
    return slice(packages().map(name -> getPackageInfo(name, flags, user)));
  }

  @Override
  public ParceledListSlice<?> getInstalledApplications(long flags, int user) {
    return slice(packages().map(name -> getApplicationInfo(name, flags, user)));
  }

  @Override
  public boolean isPackageAvailable(String name, int user) {
    return getApplicationInfo(name, 0, user) != null;
  }

  @Override
  public int getPackageUid(String name, long flags, int user) {
    ApplicationInfo info = getApplicationInfo(name, flags, user);
    return info == null ? -1 : info.uid;
  }

  @Override
  public String[] getPackagesForUid(int uid) {
    return new String[] {getNameForUid(uid)};
  }

  @Override
  public String getNameForUid(int uid) {
    return uid == InstalledApp.UID ? app.packageName() : "android";
  }

  @Override
  public int getTargetSdkVersion(String name) {
    return app.targetSdk();
  }

  @Override
  public ActivityInfo getActivityInfo(ComponentName name, long flags, int user) {
    return isApp(name.getPackageName())
        ? visible(app.activity(name), flags)
        : OtherApps.resolve(new Intent().setComponent(name), null).orElse(null);
  }

  @Override
  public ActivityInfo getReceiverInfo(ComponentName name, long flags, int user) {
    return visible(app.receiver(name), flags);
  }

  @Override
  public ServiceInfo getServiceInfo(ComponentName name, long flags, int user) {
    return visible(app.service(name), flags);
  }

  @Override
  public ProviderInfo getProviderInfo(ComponentName name, long flags, int user) {
    return visible(app.provider(name), flags);
  }

  private <T extends ComponentInfo> T visible(Optional<T> declared, long flags) {
    boolean wantsDisabled = (flags & PackageManager.MATCH_DISABLED_COMPONENTS) != 0;
    return declared.filter(info -> wantsDisabled || app.isEnabled(info)).orElse(null);
  }

  @Override
  public ResolveInfo resolveIntent(Intent intent, String type, long flags, int user) {
    return resolved(activities(intent, type, needsDefault(flags))).findFirst().orElse(null);
  }

  @Override
  public ParceledListSlice<?> queryIntentActivities(
      Intent intent, String type, long flags, int user) {
    return slice(resolved(activities(intent, type, needsDefault(flags))));
  }

  @Override
  public ParceledListSlice<?> queryIntentReceivers(
      Intent intent, String type, long flags, int user) {
    return slice(resolved(app.receivers(intent, type)));
  }

  @Override
  public ResolveInfo resolveService(Intent intent, String type, long flags, int user) {
    return resolved(app.services(intent, type)).findFirst().orElse(null);
  }

  @Override
  public ParceledListSlice<?> queryIntentServices(
      Intent intent, String type, long flags, int user) {
    return slice(resolved(app.services(intent, type)));
  }

  @Override
  public ProviderInfo resolveContentProvider(String authority, long flags, int user) {
    return app.providers().stream()
        .filter(info -> List.of(info.authority.split(";")).contains(String.valueOf(authority)))
        .findFirst()
        .orElseGet(() -> SystemProviders.describe(String.valueOf(authority)));
  }

  private static boolean needsDefault(long flags) {
    return (flags & PackageManager.MATCH_DEFAULT_ONLY) != 0;
  }

  private static Stream<ResolveInfo> resolved(List<? extends ComponentInfo> components) {
    return components.stream().map(PackageService::resolved);
  }

  private static ResolveInfo resolved(ComponentInfo component) {
    ResolveInfo info = new ResolveInfo();
    if (component instanceof ServiceInfo service) {
      info.serviceInfo = service;
    } else {
      info.activityInfo = (ActivityInfo) component;
    }
    info.isDefault = true;
    info.match = IntentFilter.MATCH_CATEGORY_EMPTY;
    return info;
  }

  private static <T extends Parcelable> ParceledListSlice<T> slice(Stream<T> items) {
    return new ParceledListSlice<>(new ArrayList<>(items.toList()));
  }

  @Override
  public void setComponentEnabledSetting(
      ComponentName name, int setting, int flags, int user, String caller) {
    app.setEnabledSetting(name, setting);
  }

  @Override
  public int getComponentEnabledSetting(ComponentName name, int user) {
    return app.enabledSetting(name);
  }

  @Override
  public boolean hasSystemFeature(String name, int version) {
    return name != null && FEATURES.contains(name);
  }

  @Override
  public ParceledListSlice<?> getSystemAvailableFeatures() {
    return slice(FEATURES.stream().map(PackageService::feature));
  }

  private static FeatureInfo feature(String name) {
    FeatureInfo info = new FeatureInfo();
    info.name = name;
    return info;
  }

  @Override
  public int checkPermission(String permission, String packageName, int user) {
    return permissions.checkPermission(packageName, permission, null, user);
  }

  @Override
  public int checkUidPermission(String permission, int uid) {
    return permissions.check(permission);
  }

  @Override
  public String getPermissionControllerPackageName() {
    return OtherApps.PERMISSION_CONTROLLER;
  }

  @Override
  public InstallSourceInfo getInstallSourceInfo(String name, int user) {
    return new InstallSourceInfo(null, null, null, null);
  }

  @Override
  public IPackageInstaller getPackageInstaller() {
    return IdleServices.of(IPackageInstaller.class);
  }
}
