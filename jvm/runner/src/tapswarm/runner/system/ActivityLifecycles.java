package tapswarm.runner.system;

import android.app.ActivityManager;
import android.app.ResultInfo;
import android.app.servertransaction.ActivityConfigurationChangeItem;
import android.app.servertransaction.ActivityRelaunchItem;
import android.app.servertransaction.ActivityResultItem;
import android.app.servertransaction.ClientTransaction;
import android.app.servertransaction.ClientTransactionItem;
import android.app.servertransaction.ConfigurationChangeItem;
import android.app.servertransaction.DestroyActivityItem;
import android.app.servertransaction.LaunchActivityItem;
import android.app.servertransaction.NewIntentItem;
import android.app.servertransaction.PauseActivityItem;
import android.app.servertransaction.ResumeActivityItem;
import android.app.servertransaction.StartActivityItem;
import android.app.servertransaction.StopActivityItem;
import android.app.servertransaction.TopResumedActivityChangeItem;
import android.content.pm.ActivityInfo;
import android.content.res.Configuration;
import android.os.Binder;
import android.util.MergedConfiguration;
import android.window.ActivityWindowInfo;
import com.android.internal.content.ReferrerIntent;
import java.util.ArrayList;
import java.util.List;
import tapswarm.runner.system.ActivityRecord.State;

/**
 * Brings each activity to the state that its place in the {@link TaskStack} calls for. It takes one
 * step whenever the app is idle, in a phone's order: pause the old, resume the new, stop the old.
 */
final class ActivityLifecycles {
  private final SystemServer system;
  private final TaskStack stack;

  ActivityLifecycles(SystemServer system) {
    this.system = system;
    stack = system.tasks;
  }

  /** False if there is nothing left to do. */
  boolean step() {
    List<ActivityRecord> visible = stack.visible();
    ActivityRecord top = visible.getFirst();
    for (ActivityRecord record : stack.records()) {
      if (record.state == State.RESUMED && record != top) {
        send(TopResumedActivityChangeItem.obtain(record.token, false));
        send(PauseActivityItem.obtain(record.token, record.isFinishing, false, false, false));
        record.state = State.PAUSED;
        return true;
      }
    }
    if (system.display.turnFor(visible.getLast().requestedOrientation)) {
      send(ConfigurationChangeItem.obtain(system.display.configuration(), 0));
      system.later(system.display::tellListener);
      return true;
    }
    for (ActivityRecord record : visible) {
      if (record.standIn == null && show(record, record == top)) {
        return true;
      }
    }
    for (ActivityRecord record : stack.records().reversed()) {
      if (!visible.contains(record) && hide(record)) {
        return true;
      }
    }
    return top.standIn != null && top.standIn.answerUnasked(top);
  }

  private boolean show(ActivityRecord record, boolean isTop) {
    if (record.state == State.NO_INSTANCE) {
      launch(record, isTop);
    } else if (record.configuration.seq != system.display.configurationNumber()) {
      reconfigure(record);
    } else if (isTop) {
      return resume(record);
    } else if (record.state == State.STOPPED) {
      send(StartActivityItem.obtain(record.token, null));
      record.state = State.PAUSED;
    } else {
      return false;
    }
    return true;
  }

  private boolean hide(ActivityRecord record) {
    if (record.isFinishing && record.state == State.NO_INSTANCE) {
      stack.remove(record);
    } else if (record.isFinishing) {
      send(DestroyActivityItem.obtain(record.token, true));
      record.state = State.NO_INSTANCE;
    } else if (record.state != State.PAUSED) {
      return false;
    } else if (record.hasNoHistory()) {
      record.cancel();
    } else {
      send(StopActivityItem.obtain(record.token));
      record.state = State.STOPPED;
    }
    return true;
  }

  private void launch(ActivityRecord record, boolean isTop) {
    system.app.noteIfOwnProcess(record.info);
    record.configuration = system.display.configuration();
    record.state = isTop ? State.RESUMED : State.PAUSED;
    LaunchActivityItem launch =
        LaunchActivityItem.obtain(
            record.token,
            Ipc.copy(record.intent),
            /* ident= */ System.identityHashCode(record),
            new ActivityInfo(record.info),
            system.display.configuration(),
            Display.overrideOf(record.configuration),
            /* deviceId= */ 0,
            /* referrer= */ system.app.packageName(),
            /* voiceInteractor= */ null,
            ActivityManager.PROCESS_STATE_TOP,
            Ipc.copy(record.savedState),
            /* persistentState= */ null,
            isTop ? takeResults(record) : null,
            isTop ? takeIntents(record) : null,
            /* sceneTransitionInfo= */ null,
            /* isForward= */ true,
            /* profilerInfo= */ null,
            /* assistToken= */ new Binder(),
            system.activityClient,
            /* shareableActivityToken= */ new Binder(),
            /* launchedFromBubble= */ false,
            /* taskFragmentToken= */ null,
            /* initialCallerInfoAccessToken= */ new Binder(),
            new ActivityWindowInfo());
    send(launch, finalState(record));
    if (isTop) {
      send(TopResumedActivityChangeItem.obtain(record.token, true));
    }
  }

  private boolean resume(ActivityRecord record) {
    boolean wasResumed = record.state == State.RESUMED;
    List<ClientTransactionItem> items = new ArrayList<>();
    if (!record.results.isEmpty()) {
      items.add(ActivityResultItem.obtain(record.token, takeResults(record)));
    }
    if (!record.newIntents.isEmpty()) {
      items.add(NewIntentItem.obtain(record.token, takeIntents(record), true));
    }
    if (wasResumed && items.isEmpty()) {
      return false;
    }
    record.state = State.RESUMED;
    items.add(finalState(record));
    send(items.toArray(ClientTransactionItem[]::new));
    if (!wasResumed) {
      send(TopResumedActivityChangeItem.obtain(record.token, true));
    }
    return true;
  }

  /** An activity is made anew unless its manifest says that it handles all that has changed. */
  private void reconfigure(ActivityRecord record) {
    Configuration current = system.display.configuration();
    int changes = record.configuration.diffPublicOnly(current);
    record.configuration = current;
    Configuration override = Display.overrideOf(current);
    if ((changes & ~record.info.getRealConfigChanged()) == 0) {
      send(
          ActivityConfigurationChangeItem.obtain(record.token, override, new ActivityWindowInfo()));
      return;
    }
    MergedConfiguration merged = new MergedConfiguration(current, override);
    ActivityRelaunchItem relaunch =
        ActivityRelaunchItem.obtain(
            record.token, null, null, changes, merged, false, new ActivityWindowInfo());
    if (record.state == State.STOPPED) {
      record.state = State.PAUSED;
    }
    send(relaunch, finalState(record));
  }

  private static ClientTransactionItem finalState(ActivityRecord record) {
    return record.state == State.RESUMED
        ? ResumeActivityItem.obtain(record.token, true, false)
        : PauseActivityItem.obtain(record.token);
  }

  private static List<ResultInfo> takeResults(ActivityRecord record) {
    List<ResultInfo> results = new ArrayList<>(record.results);
    record.results.clear();
    return results.isEmpty() ? null : results;
  }

  private List<ReferrerIntent> takeIntents(ActivityRecord record) {
    List<ReferrerIntent> intents = new ArrayList<>();
    record.newIntents.forEach(
        intent -> intents.add(new ReferrerIntent(intent, system.app.packageName())));
    record.newIntents.clear();
    return intents.isEmpty() ? null : intents;
  }

  private void send(ClientTransactionItem... items) {
    system.tellApp(
        thread -> {
          ClientTransaction transaction = ClientTransaction.obtain(thread);
          List.of(items).forEach(transaction::addTransactionItem);
          thread.scheduleTransaction(transaction);
        });
  }
}
