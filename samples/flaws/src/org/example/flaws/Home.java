package org.example.flaws;

import android.app.Activity;
import android.os.Bundle;
import android.os.StrictMode;

public final class Home extends Activity {
  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    StrictMode.setThreadPolicy(
        new StrictMode.ThreadPolicy.Builder().detectCustomSlowCalls().penaltyLog().build());
    setContentView(R.layout.home);
    findViewById(R.id.save).setOnClickListener(view -> save());
    // Planted bug: the process ends under the user's finger.
    findViewById(R.id.quit).setOnClickListener(view -> System.exit(1));
  }

  private void save() {
    // Planted bug: slow work on the main thread.
    StrictMode.noteSlowCall("saving the note");
  }
}
