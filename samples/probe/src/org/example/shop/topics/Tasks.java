package org.example.shop.topics;

import android.content.Intent;
import java.util.HashMap;
import java.util.Map;

/** The task stack. Its subclasses have the same buttons, and differ only in the manifest. */
public class Tasks extends Topic {
  private static final int QUESTION = 7;
  private static final Map<String, Integer> instancesMade = new HashMap<>();

  private final String name = getClass().getSimpleName();
  private final int instance = instancesMade.merge(name, 1, Integer::sum);
  private int newIntents;

  @Override
  final void addButtons() {
    opener("Open standard", Standard.class, 0);
    opener("Open single top", SingleTop.class, 0);
    opener("Open single task", SingleTask.class, 0);
    opener("Open child", Child.class, 0);
    opener("Clear top", Tasks.class, Intent.FLAG_ACTIVITY_CLEAR_TOP);
    opener(
        "Clear top and reuse",
        Tasks.class,
        Intent.FLAG_ACTIVITY_CLEAR_TOP | Intent.FLAG_ACTIVITY_SINGLE_TOP);
    opener("Reorder to front", Tasks.class, Intent.FLAG_ACTIVITY_REORDER_TO_FRONT);
    opener(
        "Clear task",
        Standard.class,
        Intent.FLAG_ACTIVITY_CLEAR_TASK | Intent.FLAG_ACTIVITY_NEW_TASK);
    button("Ask for result", () -> startActivityForResult(intentFor(Answer.class), QUESTION));
    button("Finish", this::finish);
    button("Finish all", this::finishAffinity);
  }

  private void opener(String label, Class<?> screen, int flags) {
    button(label, () -> startActivity(intentFor(screen).addFlags(flags)));
  }

  @Override
  protected void onNewIntent(Intent intent) {
    super.onNewIntent(intent);
    newIntents++;
  }

  @Override
  protected void onResume() {
    super.onResume();
    Results.put("instance", name + " " + instance);
    Results.put("new intents", newIntents);
    Results.put("task root", isTaskRoot());
  }

  @Override
  protected void onActivityResult(int request, int result, Intent data) {
    Results.event(this, "onActivityResult");
    Results.put("request", request);
    Results.put("result", result == RESULT_OK ? data.getStringExtra(Answer.TEXT) : "cancelled");
  }
}
