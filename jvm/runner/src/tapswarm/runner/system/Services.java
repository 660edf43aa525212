package tapswarm.runner.system;

import android.app.ActivityManager;
import android.app.IServiceConnection;
import android.app.Service;
import android.app.ServiceStartArgs;
import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.content.pm.ParceledListSlice;
import android.content.pm.ServiceInfo;
import android.content.res.CompatibilityInfo;
import android.os.Binder;
import android.os.IBinder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tapswarm.runner.system.ServiceRecord.Binding;
import tapswarm.runner.system.ServiceRecord.Connection;

/** The app's started and bound services. */
final class Services {
  private static final int PROCESS_STATE = ActivityManager.PROCESS_STATE_TOP;
  private static final long RESTART_DELAY_MILLIS = 1000;

  private final SystemServer system;
  private final Map<ComponentName, ServiceRecord> records = new LinkedHashMap<>();

  Services(SystemServer system) {
    this.system = system;
  }

  private ServiceRecord recordOf(ServiceInfo info) {
    return records.computeIfAbsent(info.getComponentName(), name -> new ServiceRecord(info));
  }

  private Optional<ServiceRecord> resolve(Intent intent, String type) {
    return system.app.services(intent, type).stream().findFirst().map(this::recordOf);
  }

  private Optional<ServiceRecord> find(IBinder token) {
    return records.values().stream()
        .filter(record -> token != null && record.token == token)
        .findFirst();
  }

  /** Null if there is no such service. */
  ComponentName start(Intent intent, String type) {
    Optional<ServiceRecord> found = resolve(intent, type);
    found.ifPresent(record -> start(record, Ipc.copy(intent), 0));
    return found.map(record -> record.info.getComponentName()).orElse(null);
  }

  private void start(ServiceRecord record, Intent intent, int flags) {
    record.isStarted = true;
    record.lastIntent = intent;
    update(record);
    var arguments = new ServiceStartArgs(false, ++record.lastStartId, flags, Ipc.copy(intent));
    system.tellApp(
        app -> app.scheduleServiceArgs(record.token, new ParceledListSlice<>(List.of(arguments))));
  }

  void noteStartResult(IBinder token, int restartMode) {
    find(token).ifPresent(record -> record.restartMode = restartMode);
  }

  boolean stop(Intent intent, String type) {
    return resolve(intent, type)
        .filter(record -> record.token != null)
        .map(this::stop)
        .orElse(false);
  }

  /** A negative {@code startId} stands for the latest. */
  boolean stopSelf(IBinder token, int startId) {
    return find(token)
        .filter(record -> startId < 0 || startId == record.lastStartId)
        .map(this::stop)
        .orElse(false);
  }

  private boolean stop(ServiceRecord record) {
    record.isStarted = false;
    update(record);
    return true;
  }

  boolean bind(Intent intent, String type, IServiceConnection client, long flags) {
    ServiceRecord record = resolve(intent, type).orElse(null);
    if (record == null) {
      return false;
    }
    Binding binding =
        record.bindings.computeIfAbsent(
            new Intent.FilterComparison(intent.cloneFilter()),
            key -> new Binding(Ipc.copy(intent)));
    boolean isRebind = binding.connections.isEmpty() && binding.wantsRebind;
    binding.connections.add(new Connection(client, (flags & Context.BIND_AUTO_CREATE) != 0));
    if (binding.hasAnswer) {
      connect(record, client, binding.answer);
    }
    if (isRebind) {
      askToBind(record, binding, true);
    }
    update(record);
    return true;
  }

  void publish(IBinder token, Intent intent, IBinder answer) {
    ServiceRecord record = find(token).orElse(null);
    Binding binding = record == null ? null : record.bindingFor(intent);
    if (binding != null) {
      binding.hasAnswer = true;
      binding.answer = answer;
      binding.connections.forEach(connection -> connect(record, connection.client(), answer));
    }
  }

  void noteWantsRebind(IBinder token, Intent intent) {
    find(token)
        .map(record -> record.bindingFor(intent))
        .ifPresent(binding -> binding.wantsRebind = true);
  }

  void unbind(IServiceConnection client) {
    for (ServiceRecord record : records.values()) {
      for (Binding binding : record.bindings.values()) {
        if (binding.connections.removeIf(connection -> connection.client() == client)
            && binding.connections.isEmpty()) {
          askToUnbind(record, binding);
        }
      }
      update(record);
    }
  }

  /** Creates, binds or destroys the service, according to who wants it. */
  private void update(ServiceRecord record) {
    if (!record.isWanted()) {
      destroy(record);
      return;
    }
    if (record.token == null) {
      system.app.noteIfOwnProcess(record.info);
      record.token = new Binder();
      CompatibilityInfo compatibility = CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO;
      system.tellApp(
          app ->
              app.scheduleCreateService(record.token, record.info, compatibility, PROCESS_STATE));
    }
    for (Binding binding : record.bindings.values()) {
      if (!binding.wasAsked && !binding.connections.isEmpty()) {
        askToBind(record, binding, false);
      }
    }
  }

  private void askToBind(ServiceRecord record, Binding binding, boolean isRebind) {
    binding.wasAsked = true;
    binding.isBound = true;
    Intent intent = Ipc.copy(binding.intent);
    system.tellApp(
        app -> app.scheduleBindService(record.token, intent, isRebind, PROCESS_STATE, 0));
  }

  private void askToUnbind(ServiceRecord record, Binding binding) {
    if (binding.isBound) {
      binding.isBound = false;
      binding.wantsRebind = false;
      system.tellApp(app -> app.scheduleUnbindService(record.token, Ipc.copy(binding.intent)));
    }
  }

  private void destroy(ServiceRecord record) {
    if (record.token == null) {
      return;
    }
    for (Binding binding : record.bindings.values()) {
      binding.connections.forEach(connection -> connect(record, connection.client(), null));
      askToUnbind(record, binding);
    }
    system.tellApp(app -> app.scheduleStopService(record.token));
    system.foregroundRules.leftForeground(record.info.getComponentName());
    record.forgetInstance();
  }

  private void connect(ServiceRecord record, IServiceConnection client, IBinder answer) {
    system.later(() -> client.connected(record.info.getComponentName(), answer, false));
  }

  List<ActivityManager.RunningServiceInfo> running() {
    List<ActivityManager.RunningServiceInfo> running = new ArrayList<>();
    for (ServiceRecord record : records.values()) {
      if (record.token != null) {
        ActivityManager.RunningServiceInfo info = new ActivityManager.RunningServiceInfo();
        info.service = record.info.getComponentName();
        info.process = system.app.packageName();
        info.pid = android.os.Process.myPid();
        info.uid = InstalledApp.UID;
        info.started = record.isStarted;
        running.add(info);
      }
    }
    return running;
  }

  /** A started service that asked for it is started again in the next process. */
  void forgetProcess() {
    for (ServiceRecord old : records.values()) {
      old.bindings.clear();
      if (old.isStarted && old.restartMode != Service.START_NOT_STICKY) {
        system.timers.set(old, RESTART_DELAY_MILLIS, () -> restart(old));
      }
    }
    records.clear();
  }

  private void restart(ServiceRecord old) {
    ServiceRecord record = recordOf(old.info);
    if (record.isStarted) {
      return;
    }
    if (old.restartMode == Service.START_REDELIVER_INTENT) {
      start(record, old.lastIntent, Service.START_FLAG_REDELIVERY);
    } else if (old.restartMode == Service.START_STICKY) {
      start(record, null, 0);
    } else {
      record.isStarted = true;
      update(record);
    }
  }
}
