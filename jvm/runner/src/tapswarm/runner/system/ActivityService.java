package tapswarm.runner.system;

import android.app.ActivityManager;
import android.app.ApplicationExitInfo;
import android.app.ApplicationStartInfo;
import android.app.ContentProviderHolder;
import android.app.IActivityManager;
import android.app.IApplicationThread;
import android.app.IServiceConnection;
import android.app.Notification;
import android.content.ComponentName;
import android.content.IIntentReceiver;
import android.content.IIntentSender;
import android.content.Intent;
import android.content.IntentFilter;
import android.content.pm.ParceledListSlice;
import android.content.res.Configuration;
import android.net.Uri;
import android.os.Bundle;
import android.os.Debug;
import android.os.IBinder;
import android.os.RemoteCallback;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The activity manager's binder interface. Each call is handed to the part that it concerns. */
final class ActivityService extends IActivityManager.Default {
  private final SystemServer system;

  ActivityService(SystemServer system) {
    this.system = system;
  }

  @Override
  public void attachApplication(IApplicationThread thread, long startNumber) {
    system.attach(thread);
  }

  @Override
  public ComponentName startService(
      IApplicationThread caller,
      Intent intent,
      String type,
      boolean isForeground,
      String name,
      String feature,
      int user) {
    ComponentName started = system.services.start(intent, type);
    if (started != null && isForeground) {
      system.foregroundRules.startedForForeground(started);
    }
    return started;
  }

  @Override
  public void setServiceForeground(
      ComponentName name, IBinder token, int id, Notification notification, int flags, int type) {
    if (id == 0) {
      system.foregroundRules.leftForeground(name);
    } else {
      system.app.service(name).ifPresent(system.foregroundRules::enteredForeground);
    }
  }

  @Override
  public int stopService(IApplicationThread caller, Intent intent, String type, int user) {
    return system.services.stop(intent, type) ? 1 : 0;
  }

  @Override
  public boolean stopServiceToken(ComponentName name, IBinder token, int startId) {
    return system.services.stopSelf(token, startId);
  }

  @Override
  public int bindServiceInstance(
      IApplicationThread caller,
      IBinder activity,
      Intent intent,
      String type,
      IServiceConnection connection,
      long flags,
      String instance,
      String name,
      int user) {
    return system.services.bind(intent, type, connection, flags) ? 1 : 0;
  }

  @Override
  public boolean unbindService(IServiceConnection connection) {
    system.services.unbind(connection);
    return true;
  }

  @Override
  public void publishService(IBinder token, Intent intent, IBinder service) {
    system.services.publish(token, intent, service);
  }

  @Override
  public void unbindFinished(IBinder token, Intent intent, boolean wantsRebind) {
    system.services.noteWantsRebind(token, intent);
  }

  @Override
  public void serviceDoneExecuting(
      IBinder token, int kind, int startId, int result, Intent intent) {
    if (kind == android.app.ActivityThread.SERVICE_DONE_EXECUTING_START) {
      system.services.noteStartResult(token, result);
    }
  }

  @Override
  public List<ActivityManager.RunningServiceInfo> getServices(int most, int flags) {
    return system.services.running();
  }

  @Override
  public Intent registerReceiverWithFeature(
      IApplicationThread caller,
      String name,
      String feature,
      String id,
      IIntentReceiver receiver,
      IntentFilter filter,
      String permission,
      int user,
      int flags) {
    return system.broadcasts.register(receiver, filter, flags);
  }

  @Override
  public void unregisterReceiver(IIntentReceiver receiver) {
    system.broadcasts.unregister(receiver);
  }

  @Override
  public int broadcastIntentWithFeature(
      IApplicationThread caller,
      String feature,
      Intent intent,
      String type,
      IIntentReceiver resultReceiver,
      int code,
      String data,
      Bundle extras,
      String[] required,
      String[] excluded,
      String[] excludedPackages,
      int operation,
      Bundle options,
      boolean isOrdered,
      boolean isSticky,
      int user) {
    if (isSticky) {
      system.broadcasts.keepSticky(intent);
    }
    if (isOrdered) {
      var initial = new Broadcasts.Result(code, data, Ipc.copy(extras));
      system.broadcasts.sendOrdered(intent, type, initial, resultReceiver);
    } else {
      system.broadcasts.send(intent, type);
    }
    return ActivityManager.BROADCAST_SUCCESS;
  }

  @Override
  public void unbroadcastIntent(IApplicationThread caller, Intent intent, int user) {
    system.broadcasts.removeSticky(intent);
  }

  @Override
  public void finishReceiver(
      IBinder who, int code, String data, Bundle extras, boolean aborts, int flags) {
    system.broadcasts.finish(new Broadcasts.Result(code, data, Ipc.copy(extras)), aborts);
  }

  @Override
  public IIntentSender getIntentSenderWithFeature(
      int kind,
      String name,
      String feature,
      IBinder activity,
      String who,
      int requestCode,
      Intent[] intents,
      String[] types,
      int flags,
      Bundle options,
      int user) {
    return system.pendingIntents.get(kind, activity, who, requestCode, intents, types, flags);
  }

  @Override
  public void cancelIntentSender(IIntentSender sender) {
    system.pendingIntents.cancel(sender);
  }

  @Override
  public ActivityManager.PendingIntentInfo getInfoForIntentSender(IIntentSender sender) {
    return system.pendingIntents.describe(sender);
  }

  @Override
  public int sendIntentSender(
      IApplicationThread caller,
      IIntentSender sender,
      IBinder allowance,
      int code,
      Intent fillIn,
      String type,
      IIntentReceiver done,
      String permission,
      Bundle options) {
    return system.pendingIntents.send(sender, fillIn, null, null, code);
  }

  @Override
  public ContentProviderHolder getContentProvider(
      IApplicationThread caller, String name, String authority, int user, boolean isStable) {
    return system.provider(authority);
  }

  /** Asked only about a provider that the app cannot reach itself. */
  @Override
  public void getMimeTypeFilterAsync(Uri uri, int user, RemoteCallback callback) {
    callback.sendResult(new Bundle());
  }

  @Override
  public int checkPermission(String permission, int pid, int uid) {
    return system.permissions.check(permission);
  }

  @Override
  public int checkPermissionForDevice(String permission, int pid, int uid, int device) {
    return system.permissions.check(permission);
  }

  @Override
  public Configuration getConfiguration() {
    return system.display.configuration();
  }

  @Override
  public List<ActivityManager.RunningAppProcessInfo> getRunningAppProcesses() {
    ActivityManager.RunningAppProcessInfo info = new ActivityManager.RunningAppProcessInfo();
    getMyMemoryState(info);
    return new ArrayList<>(List.of(info));
  }

  @Override
  public void getMyMemoryState(ActivityManager.RunningAppProcessInfo info) {
    info.processName = system.app.packageName();
    info.pkgList = new String[] {info.processName};
    info.pid = android.os.Process.myPid();
    info.uid = InstalledApp.UID;
    info.importance = ActivityManager.RunningAppProcessInfo.IMPORTANCE_FOREGROUND;
  }

  @Override
  public void getMemoryInfo(ActivityManager.MemoryInfo info) {
    info.totalMem = 4L << 30;
    info.availMem = info.totalMem / 2;
    info.threshold = info.totalMem / 20;
  }

  @Override
  public Debug.MemoryInfo[] getProcessMemoryInfo(int[] pids) {
    return Arrays.stream(pids)
        .mapToObj(pid -> new Debug.MemoryInfo())
        .toArray(Debug.MemoryInfo[]::new);
  }

  @Override
  public ParceledListSlice<ApplicationExitInfo> getHistoricalProcessExitReasons(
      String name, int pid, int most, int user) {
    return new ParceledListSlice<>(new ArrayList<>());
  }

  @Override
  public ParceledListSlice<ApplicationStartInfo> getHistoricalProcessStartReasons(
      String name, int most, int user) {
    return new ParceledListSlice<>(new ArrayList<>());
  }
}
