package org.example.shop.topics;

import android.content.Intent;
import android.net.ConnectivityManager;
import android.net.Uri;

/**
 * Shows the deep link or shared text that opened it, and any link that comes while it is on top.
 */
public final class Links extends Topic {
  @Override
  void addButtons() {
    Results.put("link", getIntent().getData());
    Results.put("shared", getIntent().getStringExtra(Intent.EXTRA_TEXT));
    query(
        "Connected", () -> getSystemService(ConnectivityManager.class).getActiveNetwork() != null);
    button(
        "Open own link",
        () -> startActivity(new Intent(Intent.ACTION_VIEW, Uri.parse("probe://links/own"))));
  }

  @Override
  protected void onNewIntent(Intent intent) {
    super.onNewIntent(intent);
    Results.put("link", intent.getData());
  }
}
