package org.example.shop.topics;

import android.app.AlarmManager;
import android.app.PendingIntent;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.os.BatteryManager;
import android.os.SystemClock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Receivers, ordered broadcasts, alarms and pending intents. */
public final class Broadcasts extends Topic {
  private static final String TO_MANIFEST = "org.example.shop.TO_MANIFEST";
  private static final String TO_REGISTERED = "org.example.shop.TO_REGISTERED";
  private static final String ORDERED = "org.example.shop.ORDERED";

  private final List<BroadcastReceiver> registered = new ArrayList<>();

  @Override
  void addButtons() {
    register(TO_REGISTERED, 0, receiver -> Results.count("registered receiver"));
    // The later of the two must be called first, for its priority.
    register(ORDERED, 1, receiver -> receiver.setResultData(receiver.getResultData() + " low"));
    register(ORDERED, 2, receiver -> receiver.setResultData(receiver.getResultData() + " high"));

    button("Send to manifest", () -> sendBroadcast(broadcast(TO_MANIFEST)));
    button("Send to registered", () -> sendBroadcast(broadcast(TO_REGISTERED)));
    button("Send ordered", this::sendOrdered);
    button("Unregister", this::unregisterAll);
    button("Set alarm", this::setAlarm);
    button("Cancel alarm", () -> getSystemService(AlarmManager.class).cancel(pending("alarm")));
    button("Send pending intent", () -> send(pending("pending intent")));
    button(
        "Send pending activity",
        () ->
            send(
                PendingIntent.getActivity(
                    this, 0, intentFor(Standard.class), PendingIntent.FLAG_IMMUTABLE)));
    query(
        "Sticky battery",
        () ->
            registerReceiver(null, new IntentFilter(Intent.ACTION_BATTERY_CHANGED))
                .getIntExtra(BatteryManager.EXTRA_LEVEL, -1));
  }

  private Intent broadcast(String action) {
    return new Intent(action).setPackage(getPackageName());
  }

  private void register(String action, int priority, Consumer<BroadcastReceiver> reaction) {
    IntentFilter filter = new IntentFilter(action);
    filter.setPriority(priority);
    BroadcastReceiver receiver = receiver(reaction);
    registerReceiver(receiver, filter, RECEIVER_NOT_EXPORTED);
    registered.add(receiver);
  }

  private void unregisterAll() {
    registered.forEach(this::unregisterReceiver);
    registered.clear();
  }

  private void sendOrdered() {
    BroadcastReceiver last = receiver(receiver -> Results.put("ordered", receiver.getResultData()));
    sendOrderedBroadcast(broadcast(ORDERED), null, last, null, RESULT_OK, "start", null);
  }

  private void setAlarm() {
    long due = SystemClock.elapsedRealtime() + Timers.DELAY_MILLIS;
    getSystemService(AlarmManager.class)
        .set(AlarmManager.ELAPSED_REALTIME_WAKEUP, due, pending("alarm"));
  }

  private PendingIntent pending(String key) {
    Intent intent = intentFor(ManifestReceiver.class).putExtra(ManifestReceiver.KEY, key);
    return PendingIntent.getBroadcast(this, key.hashCode(), intent, PendingIntent.FLAG_IMMUTABLE);
  }

  private static void send(PendingIntent intent) {
    try {
      intent.send();
    } catch (PendingIntent.CanceledException cancelled) {
      Results.put("pending intent", "cancelled");
    }
  }

  private static BroadcastReceiver receiver(Consumer<BroadcastReceiver> reaction) {
    return new BroadcastReceiver() {
      @Override
      public void onReceive(Context context, Intent intent) {
        reaction.accept(this);
      }
    };
  }

  @Override
  protected void onDestroy() {
    unregisterAll();
    super.onDestroy();
  }
}
