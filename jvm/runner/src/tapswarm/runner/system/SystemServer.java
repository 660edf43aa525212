package tapswarm.runner.system;

import android.app.ActivityManager;
import android.app.ContentProviderHolder;
import android.app.IActivityClientController;
import android.app.IActivityManager;
import android.app.IActivityTaskManager;
import android.app.IAlarmManager;
import android.app.IApplicationThread;
import android.app.job.IJobScheduler;
import android.content.ComponentName;
import android.content.Context;
import android.content.IContentService;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.IPackageManager;
import android.content.pm.ProviderInfo;
import android.content.pm.ProviderInfoList;
import android.content.res.CompatibilityInfo;
import android.hardware.display.IDisplayManager;
import android.net.IConnectivityManager;
import android.os.Bundle;
import android.os.IUserManager;
import android.os.RemoteException;
import android.os.storage.IStorageManager;
import android.permission.IPermissionManager;
import android.view.IWindowManager;
import android.view.IWindowSession;
import android.view.accessibility.IAccessibilityManager;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import tapswarm.boot.VirtualTime;
import tapswarm.runner.providers.SystemProviders;
import tapswarm.runner.system.ActivityRecord.State;

/** Joins the services, and is all that the rest of the phone sees of them. It is their one lock. */
public final class SystemServer {
  /** How the phone is set up. {@code compatChanges} gives each change's lowest target SDK. */
  public record Settings(
      boolean grantsPermissions,
      boolean allowsNetwork,
      Path permissionsFile,
      Map<Long, Integer> compatChanges) {}

  /** What is on the screen. {@code standIn} is null when the app itself is in front. */
  public record Scene(
      ComponentName front, StandIn standIn, List<AppWindow> windows, Display display) {}

  interface AppCall {
    void run(IApplicationThread app) throws RemoteException;
  }

  final InstalledApp app;
  final Display display;
  final Binders binders = new Binders(this);
  final Timers timers = new Timers();
  final TaskStack tasks = new TaskStack();
  final Services services = new Services(this);
  final ForegroundRules foregroundRules = new ForegroundRules(this);
  final Broadcasts broadcasts = new Broadcasts(this);
  final PendingIntents pendingIntents = new PendingIntents(this);
  final ActivityTaskService activityTasks = new ActivityTaskService(this);
  final SystemProviders providers = new SystemProviders();
  final IActivityClientController activityClient =
      binders.guard(IActivityClientController.class, new ActivityClientService(this));
  final Permissions permissions;
  final PackageService packages;
  final Connectivity connectivity;

  private final ActivityLifecycles lifecycles = new ActivityLifecycles(this);
  private final WindowSession windows = new WindowSession(this);
  private final ContentService content = new ContentService(this);
  private final JobService jobs = new JobService(this);
  private final List<Ipc.Call> callbacks = new ArrayList<>();
  private final long[] disabledChanges;

  /** Null unless the app's process is running. */
  private IApplicationThread appThread;

  public SystemServer(InstalledApp app, Display display, Settings settings) {
    this.app = app;
    this.display = display;
    permissions = new Permissions(app, settings.grantsPermissions, settings.permissionsFile);
    packages = new PackageService(app, permissions);
    connectivity = new Connectivity(this, settings.allowsNetwork);
    disabledChanges =
        settings.compatChanges.entrySet().stream()
            .filter(change -> change.getValue() > app.targetSdk())
            .mapToLong(Map.Entry::getKey)
            .sorted()
            .toArray();

    IWindowSession session = binders.guard(IWindowSession.class, windows);
    binders.publish(
        Context.ACCESSIBILITY_SERVICE, IAccessibilityManager.class, new AccessibilityService());
    binders.publish(Context.ACTIVITY_SERVICE, IActivityManager.class, new ActivityService(this));
    binders.publish(Context.ACTIVITY_TASK_SERVICE, IActivityTaskManager.class, activityTasks);
    binders.publish(Context.ALARM_SERVICE, IAlarmManager.class, new AlarmService(this));
    binders.publish(Context.CONNECTIVITY_SERVICE, IConnectivityManager.class, connectivity);
    binders.publish(Context.DISPLAY_SERVICE, IDisplayManager.class, display);
    binders.publish(Context.JOB_SCHEDULER_SERVICE, IJobScheduler.class, jobs);
    binders.publish(Context.USER_SERVICE, IUserManager.class, new UserService());
    binders.publish(
        Context.WINDOW_SERVICE, IWindowManager.class, new WindowService(display, session));
    binders.publish("content", IContentService.class, content);
    binders.publish("mount", IStorageManager.class, new StorageService());
    binders.publish("package", IPackageManager.class, packages);
    binders.publish("permissionmgr", IPermissionManager.class, permissions);
    IdleServices.publish();
  }

  public Connectivity connectivity() {
    return connectivity;
  }

  /** Does the next thing that is due, while the app is quiet. False if there is none. */
  public synchronized boolean step(boolean isMainIdle, Consumer<Runnable> binderThread) {
    if (!callbacks.isEmpty()) {
      callbacks.forEach(callback -> binderThread.accept(() -> Ipc.call(callback)));
      callbacks.clear();
      return true;
    }
    return isMainIdle && (lifecycles.step() || windows.step())
        || appThread != null && timers.runOne();
  }

  public synchronized long nextTimer() {
    return appThread == null ? VirtualTime.NEVER : timers.nextDue();
  }

  /** Whether one of the app's activities should be showing. */
  public synchronized boolean needsProcess() {
    return tasks.visible().stream().anyMatch(record -> record.standIn == null);
  }

  public synchronized Scene scene() {
    ActivityRecord top = tasks.top();
    return new Scene(top.component(), top.standIn, windows.shown(), display);
  }

  /** As a tap on the app's icon does. False if the app has no such icon. */
  public synchronized boolean startLauncherActivity() {
    Intent intent = new Intent(Intent.ACTION_MAIN).addCategory(Intent.CATEGORY_LAUNCHER);
    List<ActivityInfo> found = app.activities(intent, null, false);
    // LeakCanary and its like add launcher activities of their own, in tasks of their own.
    Optional<ActivityInfo> chosen =
        found.stream()
            .filter(info -> app.packageName().equals(info.taskAffinity))
            .findFirst()
            .or(() -> found.stream().findFirst());
    return chosen
        .map(info -> startFromOutside(intent.setComponent(info.getComponentName())))
        .orElse(false);
  }

  /** False if no activity of the app takes the link. */
  public synchronized boolean openLink(String link) {
    try {
      // Any link but an "intent:" one becomes a VIEW intent.
      Intent intent = Intent.parseUri(link, Intent.URI_INTENT_SCHEME);
      return startFromOutside(intent.setPackage(app.packageName()));
    } catch (URISyntaxException malformed) {
      return false;
    }
  }

  private boolean startFromOutside(Intent intent) {
    intent.addFlags(Intent.FLAG_ACTIVITY_NEW_TASK);
    return ActivityManager.isStartResultSuccessful(
        activityTasks.start(intent, null, null, null, -1));
  }

  public synchronized void goHome() {
    tasks.goHome();
  }

  /** Brings back the app's latest task, or starts one. */
  public synchronized void returnToApp() {
    tasks.appTasks().stream()
        .findFirst()
        .ifPresentOrElse(tasks::toFront, this::startLauncherActivity);
  }

  public synchronized void pressBackOnStandIn() {
    tasks.top().standIn.pressBack(tasks.top());
  }

  public synchronized void pressOnStandIn(StandIn.Button button) {
    tasks.top().standIn.press(tasks.top(), button);
  }

  public synchronized void rotate(int quarterTurns) {
    display.setUserRotation(quarterTurns);
  }

  public synchronized void switchNetwork(boolean isOn) {
    connectivity.setSwitchedOn(isOn);
  }

  /** The process is gone. Activities that had saved their state come back when they are needed. */
  public synchronized void forgetProcess() {
    appThread = null;
    callbacks.clear();
    windows.forgetAll();
    broadcasts.forgetProcess();
    content.forgetProcess();
    connectivity.forgetProcess();
    display.forgetListener();
    providers.forgetProcess();
    services.forgetProcess();
    foregroundRules.forgetProcess();
    jobs.retryRunning();
    for (ActivityRecord record : tasks.records()) {
      if (record.state == State.RESUMED || record.state == State.PAUSED) {
        record.cancel();
      }
      record.state = State.NO_INSTANCE;
    }
  }

  /** Leaves nothing that would start the app again. */
  public synchronized void forceStop() {
    tasks.removeAll();
    jobs.cancelAll();
    timers.cancelAll();
    pendingIntents.cancelAll();
  }

  public synchronized void forgetStoredData() {
    permissions.reload();
    app.forgetEnabledSettings();
  }

  void attach(IApplicationThread thread) {
    appThread = thread;
    List<ProviderInfo> ofMainProcess = new ArrayList<>(app.providers());
    ofMainProcess.removeIf(info -> !app.isInMainProcess(info));
    ProviderInfoList own = ProviderInfoList.fromList(ofMainProcess);
    // The nulls and falses ask for no instrumentation, profiler, debugger or backup.
    tellApp(
        starting ->
            starting.bindApplication(
                app.packageName(),
                app.applicationInfo(),
                null,
                null,
                false,
                own,
                null,
                null,
                null,
                null,
                null,
                0,
                false,
                false,
                false,
                false,
                display.configuration(),
                CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO,
                null,
                new Bundle(),
                "unknown",
                null,
                null,
                disabledChanges,
                new long[0],
                null,
                0,
                0));
  }

  /** For calls that only post to the app's main thread. Without a process, nothing happens. */
  void tellApp(AppCall call) {
    if (appThread != null) {
      Ipc.call(() -> call.run(appThread));
    }
  }

  /** For calls that may run the app's own code, which must not happen under the system's lock. */
  void later(Ipc.Call callback) {
    if (appThread != null) {
      callbacks.add(callback);
    }
  }

  /** Null if nobody has that authority. */
  ContentProviderHolder provider(String authority) {
    ProviderInfo info = packages.resolveContentProvider(authority, 0, 0);
    if (info == null || !info.packageName.equals(app.packageName())) {
      return providers.open(authority, permissions::isGranted);
    }
    // The app makes this one itself: it starts later than the one that asks, or is of another
    // process.
    ContentProviderHolder holder = new ContentProviderHolder(info);
    holder.mLocal = true;
    holder.noReleaseNeeded = true;
    return holder;
  }
}
