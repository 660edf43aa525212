package org.example.shop.topics;

import android.view.ViewGroup;
import android.webkit.WebView;
import org.example.shop.R;

/** What a JVM phone cannot do, beside a failure that looks the same but is the app's own. */
public final class Unsupported extends Topic {
  @Override
  void addButtons() {
    button("Load library", () -> System.loadLibrary("map"));
    button("Load absent library", () -> System.loadLibrary("absent"));
    button("Show WebView", this::showWebView);
  }

  private void showWebView() {
    WebView page = new WebView(this);
    page.getSettings().setJavaScriptEnabled(true);
    page.loadData("<h1>A page</h1>", "text/html", "UTF-8");
    this.<ViewGroup>findViewById(R.id.fields)
        .addView(page, ViewGroup.LayoutParams.MATCH_PARENT, 300);
    Results.put("web view", "shown");
  }
}
