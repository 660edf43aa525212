package org.example.attic;

import android.app.Activity;
import android.view.View;
import android.widget.Button;
import android.widget.LinearLayout;
import android.widget.TextView;

/** A title, a line of status, and a column of widgets. */
final class Page {
  final Activity activity;

  Page(Activity activity, String title) {
    this.activity = activity;
    activity.setTitle(title);
    activity.setContentView(R.layout.page);
  }

  void say(String status) {
    activity.<TextView>findViewById(R.id.status).setText(status);
  }

  <V extends View> V add(V view) {
    view.setMinimumHeight(Math.round(56 * activity.getResources().getDisplayMetrics().density));
    activity.<LinearLayout>findViewById(R.id.rows).addView(view);
    return view;
  }

  Button button(String label, Runnable action) {
    Button button = add(new Button(activity));
    button.setText(label);
    button.setOnClickListener(view -> action.run());
    return button;
  }
}
