package tapswarm.runner.system;

import android.app.Activity;
import android.app.ActivityManager;
import android.app.IActivityClientController;
import android.app.IActivityTaskManager;
import android.app.IApplicationThread;
import android.app.ProfilerInfo;
import android.content.IIntentSender;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.ConfigurationInfo;
import android.content.pm.ParceledListSlice;
import android.content.res.AssetManager;
import android.content.res.Resources;
import android.content.res.TypedArray;
import android.os.Bundle;
import android.os.IBinder;
import android.os.RemoteException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tapswarm.runner.log.Logcat;

/** Starts activities for the app. */
final class ActivityTaskService extends IActivityTaskManager.Default {
  private final SystemServer system;
  private final Map<Integer, Boolean> translucencyByTheme = new HashMap<>();
  private Resources appResources;

  ActivityTaskService(SystemServer system) {
    this.system = system;
  }

  /** {@code source} is null when no activity starts it. Gives one of the {@code START_} codes. */
  int start(Intent given, String type, IBinder source, String who, int requestCode) {
    Intent intent = Ipc.copy(given);
    List<ActivityInfo> found = system.packages.activities(intent, type, true);
    if (found.isEmpty()) {
      return intent.getComponent() == null
          ? ActivityManager.START_INTENT_NOT_RESOLVED
          : ActivityManager.START_CLASS_NOT_FOUND;
    }
    ActivityInfo info = found.getFirst();
    intent.setComponent(info.getComponentName());
    Logcat.system(
        'I',
        "ActivityTaskManager",
        "START u0 {" + intent.toShortString(true, true, false, false) + "}");
    if (info.packageName.equals(OtherApps.HOME)) {
      system.tasks.goHome();
      return ActivityManager.START_SUCCESS;
    }
    boolean isOwn = info.packageName.equals(system.app.packageName());
    StandIn standIn = isOwn ? null : StandIn.of(intent, type, info, system);
    boolean isTranslucent =
        isOwn
            ? translucencyByTheme.computeIfAbsent(info.getThemeResource(), this::isTranslucent)
            : standIn.isDialog();
    ActivityRecord started = new ActivityRecord(intent, info, standIn, isTranslucent);
    ActivityRecord from = system.tasks.find(source).orElse(null);
    if (from != null && started.hasFlag(Intent.FLAG_ACTIVITY_FORWARD_RESULT)) {
      started.caller = from.caller;
      from.caller = null;
    } else if (from != null && requestCode >= 0) {
      started.caller = new ActivityRecord.Caller(from, who, requestCode);
    }
    if (started.caller != null && started.hasFlag(Intent.FLAG_ACTIVITY_NEW_TASK)) {
      // No result comes back from another task, and the caller is told so at once.
      started.caller.receive(Activity.RESULT_CANCELED, null);
      started.caller = null;
    }
    return system.tasks.start(started, from);
  }

  @SuppressWarnings("deprecation") // The system has no context to ask for the app's resources.
  private boolean isTranslucent(int themeId) {
    if (appResources == null) {
      AssetManager assets = new AssetManager();
      assets.addAssetPath(system.app.applicationInfo().sourceDir);
      appResources =
          new Resources(
              assets, Resources.getSystem().getDisplayMetrics(), system.display.configuration());
    }
    Resources.Theme theme = appResources.newTheme();
    theme.applyStyle(themeId, true);
    try (TypedArray style = theme.obtainStyledAttributes(com.android.internal.R.styleable.Window)) {
      return ActivityInfo.isTranslucentOrFloating(style);
    }
  }

  @Override
  public int startActivity(
      IApplicationThread caller,
      String packageName,
      String feature,
      Intent intent,
      String type,
      IBinder source,
      String who,
      int requestCode,
      int flags,
      ProfilerInfo profiler,
      Bundle options)
      throws RemoteException {
    Ipc.requireFits(intent);
    return start(intent, type, source, who, requestCode);
  }

  @Override
  public int startActivities(
      IApplicationThread caller,
      String packageName,
      String feature,
      Intent[] intents,
      String[] types,
      IBinder source,
      Bundle options,
      int user) {
    return startAll(intents, types, source);
  }

  /** Each is started by the one before it. */
  int startAll(Intent[] intents, String[] types, IBinder source) {
    IBinder from = source;
    for (int index = 0; index < intents.length; index++) {
      int result = start(intents[index], types == null ? null : types[index], from, null, -1);
      if (!ActivityManager.isStartResultSuccessful(result)) {
        return result;
      }
      from =
          system.tasks.top().info.packageName.equals(OtherApps.HOME)
              ? null
              : system.tasks.top().token;
    }
    return ActivityManager.START_SUCCESS;
  }

  @Override
  public int startActivityIntentSender(
      IApplicationThread caller,
      IIntentSender sender,
      IBinder allowance,
      Intent fillIn,
      String type,
      IBinder source,
      String who,
      int requestCode,
      int flagsMask,
      int flags,
      Bundle options) {
    return system.pendingIntents.send(sender, fillIn, source, who, requestCode);
  }

  @Override
  public IActivityClientController getActivityClientController() {
    return system.activityClient;
  }

  @Override
  public List<ActivityManager.RunningTaskInfo> getTasks(
      int most, boolean onlyRecent, boolean keepsExtras, int display) {
    List<ActivityManager.RunningTaskInfo> infos = new ArrayList<>();
    for (Task task : system.tasks.appTasks()) {
      ActivityManager.RunningTaskInfo info = new ActivityManager.RunningTaskInfo();
      List<ActivityRecord> running = task.running();
      info.taskId = task.id;
      info.baseIntent = Ipc.copy(running.getFirst().intent);
      info.baseActivity = running.getFirst().component();
      info.topActivity = running.getLast().component();
      info.numActivities = running.size();
      infos.add(info);
    }
    return infos;
  }

  @Override
  public ParceledListSlice<ActivityManager.RecentTaskInfo> getRecentTasks(
      int most, int flags, int user) {
    return new ParceledListSlice<>(new ArrayList<>());
  }

  @Override
  public List<IBinder> getAppTasks(String packageName) {
    return List.of();
  }

  @Override
  public void moveTaskToFront(
      IApplicationThread caller, String packageName, int id, int flags, Bundle options) {
    system.tasks.appTasks().stream().filter(task -> task.id == id).forEach(system.tasks::toFront);
  }

  @Override
  public ConfigurationInfo getDeviceConfigurationInfo() {
    return new ConfigurationInfo();
  }
}
