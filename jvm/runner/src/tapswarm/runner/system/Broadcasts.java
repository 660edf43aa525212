package tapswarm.runner.system;

import android.app.Activity;
import android.app.ActivityManager;
import android.content.Context;
import android.content.IIntentReceiver;
import android.content.Intent;
import android.content.IntentFilter;
import android.content.pm.ActivityInfo;
import android.content.res.CompatibilityInfo;
import android.os.BatteryManager;
import android.os.Build;
import android.os.Bundle;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;

/** Delivers broadcasts to the app's registered receivers and to those of its manifest. */
final class Broadcasts {
  /** What an ordered broadcast carries from one receiver to the next. */
  record Result(int code, String data, Bundle extras) {
    static final Result NONE = new Result(Activity.RESULT_OK, null, null);
  }

  private interface Target {
    void deliver(Intent intent, Result result, boolean isOrdered);
  }

  private record Registration(IIntentReceiver receiver, IntentFilter filter) {}

  private static final class Ordered {
    Intent intent;
    Deque<Target> targets;
    Result result;
    IIntentReceiver resultReceiver;
  }

  /** A phone gives up on a receiver that never finishes. */
  private static final long RECEIVER_TIMEOUT_MILLIS = 10_000;

  private static final int PROCESS_STATE = ActivityManager.PROCESS_STATE_TOP;

  private final SystemServer system;
  private final List<Registration> registrations = new ArrayList<>();
  private final List<Intent> stickies = new ArrayList<>();
  private final Deque<Ordered> ordered = new ArrayDeque<>();

  Broadcasts(SystemServer system) {
    this.system = system;
  }

  /** Gives the first sticky broadcast that matches, or null. The receiver may be null too. */
  Intent register(IIntentReceiver receiver, IntentFilter filter, int flags) {
    List<Intent> current = new ArrayList<>(stickies);
    current.add(battery());
    current.add(system.connectivity.announcement());
    current.removeIf(sticky -> !InstalledApp.matches(filter, sticky, null));
    if (receiver != null) {
      requireExportFlag(filter, flags);
      registrations.add(new Registration(receiver, new IntentFilter(filter)));
      current.forEach(sticky -> registered(receiver, true).deliver(sticky, Result.NONE, false));
    }
    return current.isEmpty() ? null : Ipc.copy(current.getFirst());
  }

  private void requireExportFlag(IntentFilter filter, int flags) {
    boolean hasOwnAction = false;
    for (int index = 0; index < filter.countActions(); index++) {
      hasOwnAction |= !filter.getAction(index).matches("(com\\.)?android\\..*");
    }
    if (hasOwnAction
        && system.app.targetSdk() >= Build.VERSION_CODES.UPSIDE_DOWN_CAKE
        && (flags & (Context.RECEIVER_EXPORTED | Context.RECEIVER_NOT_EXPORTED)) == 0) {
      throw new SecurityException(
          system.app.packageName()
              + ": One of RECEIVER_EXPORTED or RECEIVER_NOT_EXPORTED should be specified when a"
              + " receiver isn't being registered exclusively for system broadcasts");
    }
  }

  private static Intent battery() {
    return new Intent(Intent.ACTION_BATTERY_CHANGED)
        .putExtra(BatteryManager.EXTRA_PRESENT, true)
        .putExtra(BatteryManager.EXTRA_LEVEL, 100)
        .putExtra(BatteryManager.EXTRA_SCALE, 100)
        .putExtra(BatteryManager.EXTRA_STATUS, BatteryManager.BATTERY_STATUS_FULL)
        .putExtra(BatteryManager.EXTRA_HEALTH, BatteryManager.BATTERY_HEALTH_GOOD)
        .putExtra(BatteryManager.EXTRA_PLUGGED, BatteryManager.BATTERY_PLUGGED_USB)
        .putExtra(BatteryManager.EXTRA_TEMPERATURE, 250)
        .putExtra(BatteryManager.EXTRA_TECHNOLOGY, "Li-ion");
  }

  void unregister(IIntentReceiver receiver) {
    registrations.removeIf(registration -> registration.receiver == receiver);
  }

  void keepSticky(Intent intent) {
    removeSticky(intent);
    stickies.add(Ipc.copy(intent));
  }

  void removeSticky(Intent intent) {
    stickies.removeIf(intent::filterEquals);
  }

  void send(Intent intent, String type) {
    targets(intent, type).forEach(target -> target.deliver(intent, Result.NONE, false));
  }

  /** {@code resultReceiver} may be null. */
  void sendOrdered(Intent intent, String type, Result initial, IIntentReceiver resultReceiver) {
    Ordered broadcast = new Ordered();
    broadcast.intent = Ipc.copy(intent);
    broadcast.targets = new ArrayDeque<>(targets(intent, type));
    broadcast.result = initial;
    broadcast.resultReceiver = resultReceiver;
    ordered.add(broadcast);
    if (ordered.size() == 1) {
      deliverNext();
    }
  }

  /** Only the receivers of ordered broadcasts are asked to say that they have finished. */
  void finish(Result result, boolean aborts) {
    if (!ordered.isEmpty()) {
      ordered.getFirst().result = result;
      if (aborts) {
        ordered.getFirst().targets.clear();
      }
      deliverNext();
    }
  }

  private void deliverNext() {
    system.timers.cancel(this);
    while (!ordered.isEmpty()) {
      Ordered broadcast = ordered.getFirst();
      if (!broadcast.targets.isEmpty()) {
        system.timers.set(this, RECEIVER_TIMEOUT_MILLIS, this::deliverNext);
        broadcast.targets.remove().deliver(broadcast.intent, broadcast.result, true);
        return;
      }
      ordered.remove();
      if (broadcast.resultReceiver != null) {
        registered(broadcast.resultReceiver, false)
            .deliver(broadcast.intent, broadcast.result, false);
      }
    }
  }

  private List<Target> targets(Intent intent, String type) {
    List<Target> targets = new ArrayList<>();
    String packageName = intent.getPackage();
    if (intent.getComponent() == null
        && (packageName == null || packageName.equals(system.app.packageName()))) {
      registrations.stream()
          .filter(registration -> InstalledApp.matches(registration.filter, intent, type))
          .sorted(Comparator.comparingInt(registration -> -registration.filter.getPriority()))
          .map(Registration::receiver)
          .distinct()
          .forEach(receiver -> targets.add(registered(receiver, false)));
    }
    // Since Android 8, a manifest's receivers get only the broadcasts that name their app.
    boolean reachesManifest =
        intent.getComponent() != null
            || packageName != null
            || system.app.targetSdk() < Build.VERSION_CODES.O;
    if (reachesManifest && (intent.getFlags() & Intent.FLAG_RECEIVER_REGISTERED_ONLY) == 0) {
      system.app.receivers(intent, type).forEach(info -> targets.add(declared(info)));
    }
    return targets;
  }

  private Target registered(IIntentReceiver receiver, boolean isSticky) {
    return (intent, result, isOrdered) ->
        system.tellApp(
            app ->
                app.scheduleRegisteredReceiver(
                    receiver,
                    Ipc.copy(intent),
                    result.code,
                    result.data,
                    Ipc.copy(result.extras),
                    isOrdered,
                    isSticky,
                    /* assumeDelivered= */ !isOrdered,
                    /* user= */ 0,
                    PROCESS_STATE,
                    /* sendingUid= */ -1,
                    /* sendingPackage= */ null));
  }

  private Target declared(ActivityInfo info) {
    return (intent, result, isOrdered) ->
        system.tellApp(
            app ->
                app.scheduleReceiver(
                    Ipc.copy(intent).setComponent(info.getComponentName()),
                    info,
                    CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO,
                    result.code,
                    result.data,
                    Ipc.copy(result.extras),
                    isOrdered,
                    /* assumeDelivered= */ !isOrdered,
                    /* user= */ 0,
                    PROCESS_STATE,
                    /* sendingUid= */ -1,
                    /* sendingPackage= */ null));
  }

  void forgetProcess() {
    registrations.clear();
    ordered.clear();
    stickies.clear();
  }
}
