package org.example.shop.topics;

import android.app.Notification;
import android.app.NotificationChannel;
import android.app.NotificationManager;
import android.app.Service;
import android.content.Intent;
import android.os.Binder;
import android.os.IBinder;
import org.example.shop.R;

/** Counts its starts, and tells the count to whoever binds. */
public final class CountingService extends Service {
  static final String FOREGROUND = "foreground";

  private int starts;

  final class Counter extends Binder {
    int starts() {
      return starts;
    }
  }

  @Override
  public void onCreate() {
    Results.event(this, "onCreate");
    Results.put("service", "created");
  }

  @Override
  public int onStartCommand(Intent intent, int flags, int startId) {
    Results.event(this, "onStartCommand");
    Results.put("starts", ++starts);
    if (FOREGROUND.equals(intent.getAction())) {
      getSystemService(NotificationManager.class)
          .createNotificationChannel(
              new NotificationChannel(FOREGROUND, "Counting", NotificationManager.IMPORTANCE_LOW));
      startForeground(
          1, new Notification.Builder(this, FOREGROUND).setSmallIcon(R.drawable.icon).build());
      Results.put("service", "in the foreground");
    }
    return START_NOT_STICKY;
  }

  @Override
  public IBinder onBind(Intent intent) {
    Results.event(this, "onBind");
    return new Counter();
  }

  @Override
  public boolean onUnbind(Intent intent) {
    Results.event(this, "onUnbind");
    return false;
  }

  @Override
  public void onDestroy() {
    Results.event(this, "onDestroy");
    Results.put("service", "destroyed");
  }
}
