package org.example.shop;

import android.os.Bundle;
import android.text.Editable;
import android.text.TextWatcher;
import android.view.MotionEvent;
import org.example.shop.topics.Topics;

/** Each kind of action leads to a screen of its own. */
public final class Home extends RowScreen {
  private static final int SWIPE_PIXELS = 500;

  private float touchStartY;

  @Override
  protected void onCreate(Bundle saved) {
    super.onCreate(saved);
    title.setOnClickListener(view -> open(Second.class));
    title.setOnLongClickListener(
        view -> {
          open(Held.class);
          return true;
        });
    field.addTextChangedListener(new FirstTextWatcher());
    addButton("Quit", view -> finish());
    // Method references give a crash the frames that it has in the suite's app model.
    addButton("Pay", Cart::pay);
    addButton("Show map", Cart::showMap);
    addButton("Sync", Cart::sync);
    addButton("Topics", view -> open(Topics.class));
  }

  @Override
  public boolean dispatchTouchEvent(MotionEvent event) {
    if (event.getAction() == MotionEvent.ACTION_DOWN) {
      touchStartY = event.getY();
    } else if (event.getAction() == MotionEvent.ACTION_UP
        && touchStartY - event.getY() > SWIPE_PIXELS) {
      open(Swiped.class);
    }
    return super.dispatchTouchEvent(event);
  }

  /** Text may come a key at a time, and must open one screen. */
  private final class FirstTextWatcher implements TextWatcher {
    private boolean wasEmpty;

    @Override
    public void beforeTextChanged(CharSequence text, int start, int count, int after) {
      wasEmpty = text.length() == 0;
    }

    @Override
    public void onTextChanged(CharSequence text, int start, int before, int count) {}

    @Override
    public void afterTextChanged(Editable text) {
      if (wasEmpty && text.length() > 0) {
        open(Typed.class);
      }
    }
  }
}
