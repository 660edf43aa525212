package org.example.attic;

import android.app.Activity;
import android.os.Bundle;
import android.widget.TextView;

/** The one thing with an activity and a layout of its own. */
public final class RadioActivity extends Activity {
  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    setTitle("Radio");
    setContentView(R.layout.radio);
    findViewById(R.id.seek).setOnClickListener(view -> seek());
  }

  private void seek() {
    this.<TextView>findViewById(R.id.station).setText("It finds a concert.");
  }
}
