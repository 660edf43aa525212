package org.example.shop;

import android.app.Activity;
import android.content.Intent;
import android.os.Bundle;
import android.view.View;
import android.widget.Button;
import android.widget.EditText;
import android.widget.LinearLayout;

/**
 * A screen of the phones' contract suite: rows of 200 pixels from the display's top. The first is a
 * button that shows the activity's name, and the second is a field.
 */
abstract class RowScreen extends Activity {
  private static final int ROW_PIXELS = 200;

  Button title;
  EditText field;
  private LinearLayout rows;

  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    rows = new LinearLayout(this);
    rows.setOrientation(LinearLayout.VERTICAL);
    setContentView(rows);
    title = addButton(getClass().getSimpleName(), null);
    field = new EditText(this);
    rows.addView(field, LinearLayout.LayoutParams.MATCH_PARENT, ROW_PIXELS);
  }

  final Button addButton(String label, View.OnClickListener listener) {
    Button button = new Button(this);
    button.setAllCaps(false);
    button.setText(label);
    button.setOnClickListener(listener);
    rows.addView(button, LinearLayout.LayoutParams.MATCH_PARENT, ROW_PIXELS);
    return button;
  }

  final void open(Class<? extends Activity> screen) {
    startActivity(new Intent(this, screen));
  }
}
