package tapswarm.runner.system;

import android.app.Activity;
import android.app.ActivityTaskManager;
import android.app.IActivityClientController;
import android.app.IRequestFinishCallback;
import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.res.Configuration;
import android.os.Bundle;
import android.os.IBinder;
import android.os.PersistableBundle;
import android.os.RemoteException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** What an activity asks the system about itself. A token that is unknown changes nothing. */
final class ActivityClientService extends IActivityClientController.Default {
  private final SystemServer system;
  private final TaskStack stack;

  ActivityClientService(SystemServer system) {
    this.system = system;
    stack = system.tasks;
  }

  private Optional<ActivityRecord> running(IBinder token) {
    return stack.find(token).filter(record -> !record.isFinishing);
  }

  private boolean isRoot(ActivityRecord record) {
    return stack.taskOf(record).hasAtRoot(record);
  }

  @Override
  public void activityStopped(
      IBinder token, Bundle state, PersistableBundle persistent, CharSequence description)
      throws RemoteException {
    Ipc.requireFits(state);
    stack.find(token).ifPresent(record -> record.savedState = Ipc.copy(state));
  }

  @Override
  public boolean finishActivity(IBinder token, int resultCode, Intent data, int finishTask) {
    ActivityRecord record = stack.find(token).orElse(null);
    if (record != null) {
      record.finish(resultCode, Ipc.copy(data));
      if (finishTask == Activity.FINISH_TASK_WITH_ACTIVITY
          || finishTask == Activity.FINISH_TASK_WITH_ROOT_ACTIVITY && isRoot(record)) {
        stack.taskOf(record).finishAll();
      }
    }
    return true;
  }

  @Override
  public boolean finishActivityAffinity(IBinder token) {
    ActivityRecord record = stack.find(token).orElse(null);
    if (record != null) {
      List<ActivityRecord> records = stack.taskOf(record).records;
      records.subList(0, records.indexOf(record) + 1).reversed().stream()
          .takeWhile(below -> Objects.equals(below.info.taskAffinity, record.info.taskAffinity))
          .forEach(ActivityRecord::cancel);
    }
    return true;
  }

  @Override
  public void finishSubActivity(IBinder token, String who, int requestCode) {
    var caller = new ActivityRecord.Caller(stack.find(token).orElse(null), who, requestCode);
    stack.records().stream()
        .filter(record -> caller.equals(record.caller))
        .forEach(ActivityRecord::cancel);
  }

  /** Since Android 12, Back from an app's launcher activity keeps it in the background. */
  @Override
  public void onBackPressed(IBinder token, IRequestFinishCallback callback) {
    Optional<ActivityRecord> launcher =
        running(token)
            .filter(this::isRoot)
            .filter(record -> record.intent.hasCategory(Intent.CATEGORY_LAUNCHER));
    if (launcher.isPresent()) {
      stack.toBack(stack.taskOf(launcher.get()));
    } else {
      Ipc.call(callback::requestFinish);
    }
  }

  @Override
  public boolean moveActivityTaskToBack(IBinder token, boolean evenIfNotRoot) {
    Optional<ActivityRecord> moved =
        stack.find(token).filter(each -> evenIfNotRoot || isRoot(each));
    moved.ifPresent(record -> stack.toBack(stack.taskOf(record)));
    return moved.isPresent();
  }

  @Override
  public boolean shouldUpRecreateTask(IBinder token, String parentAffinity) {
    return running(token)
        .map(record -> !Objects.equals(stack.taskOf(record).affinity, parentAffinity))
        .orElse(false);
  }

  @Override
  public boolean navigateUpTo(
      IBinder token, Intent parentIntent, String type, int resultCode, Intent data) {
    ActivityRecord record = running(token).orElse(null);
    if (record == null) {
      return false;
    }
    record.finish(resultCode, Ipc.copy(data));
    Task task = stack.taskOf(record);
    ActivityRecord parent = task.topmost(parentIntent.getComponent()).orElse(null);
    if (parent == null) {
      return false;
    }
    task.finishAbove(parent);
    boolean isKept =
        parent.info.launchMode != ActivityInfo.LAUNCH_MULTIPLE
            || (parentIntent.getFlags() & Intent.FLAG_ACTIVITY_CLEAR_TOP) != 0;
    if (isKept) {
      parent.newIntents.add(Ipc.copy(parentIntent));
    } else {
      parent.cancel();
      system.activityTasks.start(parentIntent, type, parent.token, null, -1);
    }
    return true;
  }

  @Override
  public boolean willActivityBeVisible(IBinder token) {
    return running(token).map(stack.visible()::contains).orElse(false);
  }

  @Override
  public boolean isTopOfTask(IBinder token) {
    return running(token)
        .map(record -> stack.taskOf(record).running().getLast() == record)
        .orElse(false);
  }

  @Override
  public int getTaskForActivity(IBinder token, boolean onlyRoot) {
    return stack
        .find(token)
        .filter(record -> !onlyRoot || isRoot(record))
        .map(record -> stack.taskOf(record).id)
        .orElse(ActivityTaskManager.INVALID_TASK_ID);
  }

  @Override
  public Configuration getTaskConfiguration(IBinder token) {
    return system.display.configuration();
  }

  @Override
  public ComponentName getCallingActivity(IBinder token) {
    return stack
        .find(token)
        .map(record -> record.caller)
        .map(caller -> caller.activity().component())
        .orElse(null);
  }

  @Override
  public String getCallingPackage(IBinder token) {
    return getCallingActivity(token) == null ? null : system.app.packageName();
  }

  @Override
  public void setRequestedOrientation(IBinder token, int orientation) {
    stack.find(token).ifPresent(record -> record.requestedOrientation = orientation);
  }

  @Override
  public int getRequestedOrientation(IBinder token) {
    return stack
        .find(token)
        .map(record -> record.requestedOrientation)
        .orElse(ActivityInfo.SCREEN_ORIENTATION_UNSPECIFIED);
  }
}
