package org.example.shop.topics;

import android.content.pm.ActivityInfo;
import android.os.Bundle;
import org.example.shop.R;

/**
 * One count in three places. Backgrounding keeps all, a rotation loses the field's, and the death
 * of the process keeps only the saved one.
 */
public final class SavedState extends Topic {
  private static final String COUNT = "count";
  private static int inStatic;

  private int inField;
  private int inSavedState;

  @Override
  void addButtons() {
    field(R.id.note);
    button(
        "Count",
        () -> {
          inStatic++;
          inField++;
          inSavedState++;
          showCounts();
        });
    button("Recreate", this::recreate);
    button(
        "Ask for landscape",
        () -> setRequestedOrientation(ActivityInfo.SCREEN_ORIENTATION_LANDSCAPE));
    button("Move to back", () -> moveTaskToBack(true));
  }

  @Override
  protected void onSaveInstanceState(Bundle state) {
    super.onSaveInstanceState(state);
    state.putInt(COUNT, inSavedState);
  }

  @Override
  protected void onRestoreInstanceState(Bundle state) {
    super.onRestoreInstanceState(state);
    inSavedState = state.getInt(COUNT);
  }

  @Override
  protected void onResume() {
    super.onResume();
    showCounts();
    // The resources have a value for each orientation.
    Results.put("orientation", getString(R.string.orientation));
  }

  private void showCounts() {
    Results.put("static", inStatic);
    Results.put("field", inField);
    Results.put("saved", inSavedState);
  }
}
