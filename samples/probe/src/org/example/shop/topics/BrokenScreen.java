package org.example.shop.topics;

import android.app.Activity;
import android.os.Bundle;

public final class BrokenScreen extends Activity {
  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    setTitle(getIntent().getStringExtra("absent").trim());
  }
}
