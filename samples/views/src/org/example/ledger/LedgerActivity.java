package org.example.ledger;

import android.app.Activity;
import android.app.AlertDialog;
import android.content.Intent;
import android.view.View;
import android.widget.TextView;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What the screens share: a toolbar above their content, and work off the main thread. */
abstract class LedgerActivity extends Activity {
  private static final ExecutorService background = Executors.newSingleThreadExecutor();

  final void setContent(int layout) {
    setContentView(R.layout.frame);
    getLayoutInflater().inflate(layout, findViewById(R.id.frame));
    setActionBar(findViewById(R.id.toolbar));
    getActionBar().setDisplayHomeAsUpEnabled(getParentActivityIntent() != null);
  }

  final <T> void load(Supplier<T> work, Consumer<T> show) {
    background.execute(
        () -> {
          T result = work.get();
          runOnUiThread(
              () -> {
                if (!isDestroyed()) {
                  show.accept(result);
                }
              });
        });
  }

  final TextView text(int id) {
    return findViewById(id);
  }

  final String typed(int id) {
    return text(id).getText().toString().trim();
  }

  final void onTap(int id, Runnable action) {
    findViewById(id).setOnClickListener(view -> action.run());
  }

  final void setShown(int id, boolean shown) {
    findViewById(id).setVisibility(shown ? View.VISIBLE : View.GONE);
  }

  final void open(Class<? extends Activity> screen) {
    startActivity(new Intent(this, screen));
  }

  final void confirmDeletion(int question, Runnable delete) {
    new AlertDialog.Builder(this)
        .setMessage(question)
        .setPositiveButton(R.string.delete, (dialog, button) -> delete.run())
        .setNegativeButton(android.R.string.cancel, null)
        .show();
  }
}
