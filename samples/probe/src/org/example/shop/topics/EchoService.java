package org.example.shop.topics;

import android.app.IntentService;
import android.content.Intent;

/** Shows its intent's action from its own thread, and then stops itself. */
public final class EchoService extends IntentService {
  public EchoService() {
    super("echo");
  }

  @Override
  protected void onHandleIntent(Intent intent) {
    Results.put("intent service", intent.getAction() + " on " + Results.thread());
  }

  @Override
  public void onDestroy() {
    super.onDestroy();
    Results.event(this, "onDestroy");
  }
}
