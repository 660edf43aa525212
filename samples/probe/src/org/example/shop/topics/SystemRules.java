package org.example.shop.topics;

import android.app.AlarmManager;
import android.app.PendingIntent;

/** Each button breaks a rule for which Android itself crashes an app. */
public final class SystemRules extends Topic {
  @Override
  void addButtons() {
    button(
        "Huge intent",
        () -> startActivity(intentFor(Topics.class).putExtra("", new byte[2 << 20])));
    button("Never in foreground", () -> startForegroundService(intentFor(CountingService.class)));
    button(
        "Exact alarm",
        () -> {
          PendingIntent alarm =
              PendingIntent.getActivity(this, 0, getIntent(), PendingIntent.FLAG_IMMUTABLE);
          getSystemService(AlarmManager.class).setExact(AlarmManager.RTC, 0, alarm);
        });
  }
}
