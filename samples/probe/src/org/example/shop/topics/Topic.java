package org.example.shop.topics;

import android.app.Activity;
import android.content.Intent;
import android.net.Uri;
import android.os.Bundle;
import android.view.ViewGroup;
import android.widget.Button;
import android.widget.EditText;
import android.widget.TextView;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.example.shop.R;

/** A screen of labelled buttons, with the process's results and lifecycle events under them. */
abstract class Topic extends Activity {
  private final Runnable observer = () -> runOnUiThread(this::showResults);

  abstract void addButtons();

  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    setTitle(getClass().getSimpleName());
    setContentView(R.layout.topic);
    Results.observe(observer);
    Results.event(this, saved == null ? "onCreate" : "onCreate(saved)");
    addButtons();
    button("Clear results", Results::clear);
  }

  final Button button(String label, Runnable action) {
    ViewGroup buttons = findViewById(R.id.buttons);
    Button button = (Button) getLayoutInflater().inflate(R.layout.topic_button, buttons, false);
    button.setText(label);
    button.setOnClickListener(view -> action.run());
    buttons.addView(button);
    return button;
  }

  /** A button whose result has the button's label, in lower case, as its key. */
  final void query(String label, Callable<?> work) {
    button(label, () -> Results.attempt(label.toLowerCase(Locale.ROOT), work));
  }

  /** A field that starts with the link's query parameter of the same name. */
  final EditText field(int id) {
    String name = getResources().getResourceEntryName(id);
    Uri link = getIntent().getData();
    EditText field = new EditText(this);
    field.setId(id);
    field.setHint(name);
    field.setSingleLine();
    field.setText(link == null ? null : link.getQueryParameter(name));
    this.<ViewGroup>findViewById(R.id.fields).addView(field);
    return field;
  }

  final Intent intentFor(Class<?> component) {
    return new Intent(this, component);
  }

  static void onWorker(Runnable work) {
    new Thread(work, "probe-worker").start();
  }

  static void sleep(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void showResults() {
    this.<TextView>findViewById(R.id.results).setText(Results.valueLines());
    this.<TextView>findViewById(R.id.events).setText(Results.eventLines());
  }

  @Override
  protected void onRestart() {
    super.onRestart();
    Results.event(this, "onRestart");
  }

  @Override
  protected void onStart() {
    super.onStart();
    Results.event(this, "onStart");
  }

  @Override
  protected void onNewIntent(Intent intent) {
    super.onNewIntent(intent);
    Results.event(this, "onNewIntent");
  }

  @Override
  protected void onResume() {
    super.onResume();
    Results.event(this, "onResume");
  }

  @Override
  protected void onPause() {
    super.onPause();
    Results.event(this, "onPause");
  }

  @Override
  protected void onStop() {
    super.onStop();
    Results.event(this, "onStop");
  }

  @Override
  protected void onSaveInstanceState(Bundle state) {
    super.onSaveInstanceState(state);
    Results.event(this, "onSaveInstanceState");
  }

  @Override
  protected void onDestroy() {
    super.onDestroy();
    Results.forget(observer);
    Results.event(this, "onDestroy");
  }
}
