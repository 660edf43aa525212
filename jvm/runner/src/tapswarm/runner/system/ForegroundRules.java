package tapswarm.runner.system;

import android.app.MissingForegroundServiceTypeException;
import android.app.RemoteServiceException.ForegroundServiceDidNotStartInTimeException;
import android.content.ComponentName;
import android.content.pm.ServiceInfo;
import android.os.Build;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Crashes an app that breaks Android's rules for foreground services, as a phone does. */
final class ForegroundRules {
  /** The longest that any release of Android waits. */
  private static final long TIMEOUT_MILLIS = 30_000;

  private final SystemServer system;

  /** The owners of the timers of the services that still have to call {@code startForeground}. */
  private final Map<ComponentName, Object> awaited = new HashMap<>();

  private final Set<ComponentName> inForeground = new HashSet<>();

  ForegroundRules(SystemServer system) {
    this.system = system;
  }

  void startedForForeground(ComponentName service) {
    if (system.app.targetSdk() >= Build.VERSION_CODES.O
        && !inForeground.contains(service)
        && !awaited.containsKey(service)) {
      awaited.put(service, new Object());
      system.timers.set(awaited.get(service), TIMEOUT_MILLIS, () -> crash(service));
    }
  }

  void enteredForeground(ServiceInfo service) {
    if (system.app.targetSdk() >= Build.VERSION_CODES.UPSIDE_DOWN_CAKE
        && service.getForegroundServiceType() == 0) {
      throw new MissingForegroundServiceTypeException(
          "Starting FGS without a type  targetSDK=" + system.app.targetSdk());
    }
    system.timers.cancel(awaited.remove(service.getComponentName()));
    inForeground.add(service.getComponentName());
  }

  void leftForeground(ComponentName service) {
    inForeground.remove(service);
  }

  void forgetProcess() {
    awaited.values().forEach(system.timers::cancel);
    awaited.clear();
    inForeground.clear();
  }

  private void crash(ComponentName service) {
    String message =
        "Context.startForegroundService() did not then call Service.startForeground(): "
            + service.flattenToShortString();
    system.tellApp(
        app ->
            app.scheduleCrash(
                message,
                ForegroundServiceDidNotStartInTimeException.TYPE_ID,
                ForegroundServiceDidNotStartInTimeException.createExtrasForService(service)));
  }
}
