package tapswarm.runner.system;

import android.app.IServiceConnection;
import android.app.Service;
import android.content.Intent;
import android.content.pm.ServiceInfo;
import android.os.IBinder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One service of the app, with those who started it or are bound to it. */
final class ServiceRecord {
  record Connection(IServiceConnection client, boolean keepsAlive) {}

  /** The clients that bound with equal intents, and so share one answer of {@code onBind}. */
  static final class Binding {
    final Intent intent;
    final List<Connection> connections = new ArrayList<>();
    boolean wasAsked;
    boolean isBound;
    boolean hasAnswer;
    boolean wantsRebind;
    IBinder answer;

    Binding(Intent intent) {
      this.intent = intent;
    }
  }

  final ServiceInfo info;
  final Map<Intent.FilterComparison, Binding> bindings = new LinkedHashMap<>();

  /** Null unless the service has been created. */
  IBinder token;

  boolean isStarted;
  int lastStartId;
  Intent lastIntent;
  int restartMode = Service.START_NOT_STICKY;

  ServiceRecord(ServiceInfo info) {
    this.info = info;
  }

  /** Null if nobody has bound with such an intent. */
  Binding bindingFor(Intent intent) {
    return bindings.get(new Intent.FilterComparison(intent));
  }

  boolean isWanted() {
    return isStarted
        || bindings.values().stream()
            .flatMap(binding -> binding.connections.stream())
            .anyMatch(Connection::keepsAlive);
  }

  /** Clients that are still bound wait for the next instance. */
  void forgetInstance() {
    token = null;
    lastStartId = 0;
    bindings.values().removeIf(binding -> binding.connections.isEmpty());
    for (Binding binding : bindings.values()) {
      binding.wasAsked = false;
      binding.hasAnswer = false;
    }
  }
}
