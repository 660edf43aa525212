package org.example.shop.topics;

import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;

/** Counts its broadcasts, each under the key that it carries. */
public final class ManifestReceiver extends BroadcastReceiver {
  static final String KEY = "key";

  @Override
  public void onReceive(Context context, Intent intent) {
    Results.count(intent.hasExtra(KEY) ? intent.getStringExtra(KEY) : "manifest receiver");
  }
}
