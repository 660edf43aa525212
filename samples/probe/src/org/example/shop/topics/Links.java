package org.example.shop.topics;

import android.content.Intent;
import android.net.Uri;

/** Shows the deep link that opened it, and any that comes while it is on top. */
public final class Links extends Topic {
  @Override
  void addButtons() {
    Results.put("link", getIntent().getData());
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
