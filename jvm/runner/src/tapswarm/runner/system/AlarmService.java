package tapswarm.runner.system;

import android.Manifest.permission;
import android.app.ActivityManager;
import android.app.AlarmManager;
import android.app.IAlarmCompleteListener;
import android.app.IAlarmListener;
import android.app.IAlarmManager;
import android.app.PendingIntent;
import android.os.Build;
import android.os.SystemClock;
import android.os.WorkSource;
import tapswarm.boot.VirtualTime;

/** Fires the app's alarms on virtual time. */
final class AlarmService extends IAlarmManager.Default {
  /** A phone keeps to these two, however soon or often an app asks. */
  private static final long MIN_DELAY_MILLIS = 5_000;

  private static final long MIN_INTERVAL_MILLIS = 60_000;

  private final SystemServer system;

  AlarmService(SystemServer system) {
    this.system = system;
  }

  @Override
  public void set(
      String packageName,
      int type,
      long at,
      long window,
      long interval,
      int flags,
      PendingIntent operation,
      IAlarmListener listener,
      String tag,
      WorkSource source,
      AlarmManager.AlarmClockInfo clock) {
    boolean needsPermission =
        window == AlarmManager.WINDOW_EXACT && operation != null && interval == 0;
    if (needsPermission && !canScheduleExactAlarms(packageName)) {
      throw new SecurityException(
          "Caller "
              + packageName
              + " needs to hold android.permission.SCHEDULE_EXACT_ALARM or"
              + " android.permission.USE_EXACT_ALARM to set exact alarms.");
    }
    boolean isWallTime = type == AlarmManager.RTC || type == AlarmManager.RTC_WAKEUP;
    long now = isWallTime ? VirtualTime.currentTimeMillis() : SystemClock.elapsedRealtime();
    long delay = Math.max(Math.max(at, 0) - now, MIN_DELAY_MILLIS);
    if (operation != null) {
      schedule(operation, delay, interval);
    } else if (listener != null) {
      IAlarmCompleteListener done = new IAlarmCompleteListener.Default();
      system.timers.set(listener, delay, () -> system.later(() -> listener.doAlarm(done)));
    }
  }

  private void schedule(PendingIntent operation, long delay, long interval) {
    system.timers.set(
        operation.getTarget(),
        delay,
        () -> {
          int result = system.pendingIntents.send(operation.getTarget(), null, null, null, -1);
          if (interval > 0 && result == ActivityManager.START_SUCCESS) {
            schedule(operation, Math.max(interval, MIN_INTERVAL_MILLIS), interval);
          }
        });
  }

  @Override
  public void remove(PendingIntent operation, IAlarmListener listener) {
    system.timers.cancel(operation == null ? listener : operation.getTarget());
  }

  @Override
  public boolean canScheduleExactAlarms(String packageName) {
    return system.app.targetSdk() < Build.VERSION_CODES.S
        || system.permissions.isGranted(permission.SCHEDULE_EXACT_ALARM)
        || system.permissions.isGranted(permission.USE_EXACT_ALARM);
  }
}
