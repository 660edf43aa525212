package org.example.shop.topics;

import android.content.ComponentName;
import android.content.Intent;

/** Returns a result to its caller. */
public final class Answer extends Topic {
  static final String TEXT = "text";

  @Override
  void addButtons() {
    ComponentName caller = getCallingActivity();
    Results.put("caller", caller == null ? null : caller.getShortClassName());
    button(
        "Answer yes",
        () -> {
          setResult(RESULT_OK, new Intent().putExtra(TEXT, "yes"));
          finish();
        });
  }
}
