package org.example.shop.topics;

import android.content.ComponentName;
import android.content.Intent;
import android.content.ServiceConnection;
import android.os.IBinder;

/** Started, foreground, bound and intent services. */
public final class Services extends Topic implements ServiceConnection {
  private boolean bound;

  @Override
  void addButtons() {
    Intent counting = intentFor(CountingService.class);
    button("Start service", () -> startService(counting));
    button(
        "Start foreground",
        () -> startForegroundService(new Intent(counting).setAction(CountingService.FOREGROUND)));
    query("Stop service", () -> stopService(counting));
    button("Bind service", () -> bound = bindService(counting, this, BIND_AUTO_CREATE));
    button("Unbind service", this::unbind);
    button("Intent service", () -> startService(intentFor(EchoService.class).setAction("hello")));
  }

  private void unbind() {
    if (bound) {
      bound = false;
      unbindService(this);
    }
  }

  @Override
  public void onServiceConnected(ComponentName name, IBinder binder) {
    Results.put("bound", ((CountingService.Counter) binder).starts() + " starts");
  }

  @Override
  public void onServiceDisconnected(ComponentName name) {
    Results.put("bound", "lost");
  }

  @Override
  protected void onDestroy() {
    unbind();
    super.onDestroy();
  }
}
