package tapswarm.runner.system;

import android.app.Activity;
import android.app.ResultInfo;
import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.res.Configuration;
import android.os.Bundle;
import android.os.IBinder;
import java.util.ArrayList;
import java.util.List;

/** An entry of a task's back stack. It outlives its activity's instance, and even its process. */
final class ActivityRecord {
  /** The state that the app was last told to put the activity in. */
  enum State {
    NO_INSTANCE,
    RESUMED,
    PAUSED,
    STOPPED
  }

  /** Who waits for the activity's result. */
  record Caller(ActivityRecord activity, String who, int requestCode) {
    void receive(int resultCode, Intent data) {
      activity.results.add(new ResultInfo(who, requestCode, resultCode, data));
    }
  }

  final IBinder token = Binders.remoteToken();
  final Intent intent;
  final ActivityInfo info;

  /** Null unless it is another app's activity. */
  final StandIn standIn;

  final boolean isTranslucent;
  final List<ResultInfo> results = new ArrayList<>();
  final List<Intent> newIntents = new ArrayList<>();

  Caller caller;
  State state = State.NO_INSTANCE;
  boolean isFinishing;
  Bundle savedState;
  int requestedOrientation;

  /** The configuration that its instance was last given. */
  Configuration configuration;

  ActivityRecord(Intent intent, ActivityInfo info, StandIn standIn, boolean isTranslucent) {
    this.intent = intent;
    this.info = info;
    this.standIn = standIn;
    this.isTranslucent = isTranslucent;
    requestedOrientation = info.screenOrientation;
  }

  /** An alias stands for its target. */
  ComponentName component() {
    return new ComponentName(
        info.packageName, info.targetActivity == null ? info.name : info.targetActivity);
  }

  boolean hasFlag(int intentFlag) {
    return (intent.getFlags() & intentFlag) != 0;
  }

  boolean isSingleInstance() {
    return info.launchMode == ActivityInfo.LAUNCH_SINGLE_INSTANCE;
  }

  /** Whether its task holds at most one of it. */
  boolean isSingleInTask() {
    return info.launchMode >= ActivityInfo.LAUNCH_SINGLE_TASK;
  }

  boolean isSingleTop() {
    return info.launchMode == ActivityInfo.LAUNCH_SINGLE_TOP
        || hasFlag(Intent.FLAG_ACTIVITY_SINGLE_TOP);
  }

  boolean hasNoHistory() {
    return hasFlag(Intent.FLAG_ACTIVITY_NO_HISTORY)
        || (info.flags & ActivityInfo.FLAG_NO_HISTORY) != 0;
  }

  /** The first result stands, as an activity finishes only once. */
  void finish(int resultCode, Intent data) {
    if (!isFinishing && caller != null) {
      caller.receive(resultCode, data);
    }
    isFinishing = true;
  }

  void cancel() {
    finish(Activity.RESULT_CANCELED, null);
  }
}
