package tapswarm.runner.system;

import android.app.ActivityManager;
import android.content.Intent;
import android.os.IBinder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The order of tasks and activities, by Android's rules. It tells the app nothing itself. */
final class TaskStack {
  /** The front task is last. */
  private final List<Task> tasks = new ArrayList<>();

  private final Task home = new Task(1, null);
  private int lastTaskId = 1;

  TaskStack() {
    home.records.add(new ActivityRecord(new Intent(), OtherApps.launcher(), StandIn.home(), false));
    tasks.add(home);
  }

  /** Every record, from the back of the screen to its front. */
  List<ActivityRecord> records() {
    List<ActivityRecord> records = new ArrayList<>();
    tasks.forEach(task -> records.addAll(task.records));
    return records;
  }

  /** The front one is first, and the last is opaque. */
  List<ActivityRecord> visible() {
    List<ActivityRecord> visible = new ArrayList<>();
    for (ActivityRecord record : records().reversed()) {
      if (!record.isFinishing) {
        visible.add(record);
        if (!record.isTranslucent) {
          break;
        }
      }
    }
    return visible;
  }

  ActivityRecord top() {
    return visible().getFirst();
  }

  /** The front one is first. */
  List<Task> appTasks() {
    return tasks.reversed().stream()
        .filter(task -> task != home && !task.running().isEmpty())
        .toList();
  }

  Optional<ActivityRecord> find(IBinder token) {
    return records().stream().filter(record -> record.token == token).findFirst();
  }

  Task taskOf(ActivityRecord record) {
    return tasks.stream().filter(task -> task.records.contains(record)).findFirst().orElseThrow();
  }

  void remove(ActivityRecord record) {
    tasks.forEach(task -> task.records.remove(record));
    tasks.removeIf(task -> task.records.isEmpty());
  }

  void removeAll() {
    tasks.retainAll(List.of(home));
  }

  void goHome() {
    toFront(home);
  }

  void toFront(Task task) {
    tasks.remove(task);
    tasks.add(task);
  }

  void toBack(Task task) {
    tasks.remove(task);
    tasks.addFirst(task);
  }

  /** Puts a new activity in its place, or hands its intent to one that is there. */
  int start(ActivityRecord started, ActivityRecord source) {
    boolean picksTask =
        source == null
            || source.isSingleInstance()
            || started.isSingleInTask()
            || started.hasFlag(Intent.FLAG_ACTIVITY_NEW_TASK);
    Task task = picksTask ? taskFor(started) : taskOf(source);
    toFront(task);
    if (picksTask && started.hasFlag(Intent.FLAG_ACTIVITY_CLEAR_TASK)) {
      task.finishAll();
    }
    ActivityRecord existing = task.topmost(started.component()).orElse(null);
    if (existing != null && makeWayFor(existing, started, task)) {
      existing.newIntents.add(started.intent);
      started.cancel();
      return ActivityManager.START_DELIVERED_TO_TOP;
    }
    List<ActivityRecord> running = task.running();
    boolean onlyBringsTaskBack =
        started.hasFlag(Intent.FLAG_ACTIVITY_NEW_TASK)
            && !running.isEmpty()
            && running.getFirst().intent.filterEquals(started.intent);
    if (onlyBringsTaskBack) {
      return ActivityManager.START_TASK_TO_FRONT;
    }
    task.records.add(started);
    return ActivityManager.START_SUCCESS;
  }

  private Task taskFor(ActivityRecord started) {
    boolean wantsFreshTask =
        started.hasFlag(Intent.FLAG_ACTIVITY_MULTIPLE_TASK) && !started.isSingleInTask();
    List<Task> candidates = wantsFreshTask ? List.of() : appTasks();
    for (Task task : candidates) {
      if (started.isSingleInTask() && task.topmost(started.component()).isPresent()) {
        return task;
      }
    }
    String affinity = started.info.taskAffinity;
    for (Task task : candidates) {
      boolean canShare =
          !started.isSingleInstance() && !task.running().getFirst().isSingleInstance();
      if (canShare && affinity != null && affinity.equals(task.affinity)) {
        return task;
      }
    }
    return new Task(++lastTaskId, affinity);
  }

  /** Clears or reorders the task as the intent asks. True if {@code existing} takes the intent. */
  private static boolean makeWayFor(ActivityRecord existing, ActivityRecord started, Task task) {
    if (started.isSingleInTask() || started.hasFlag(Intent.FLAG_ACTIVITY_CLEAR_TOP)) {
      task.finishAbove(existing);
      if (!started.isSingleInTask() && !started.isSingleTop()) {
        existing.cancel();
      }
      return !existing.isFinishing;
    }
    if (started.hasFlag(Intent.FLAG_ACTIVITY_REORDER_TO_FRONT)) {
      task.records.remove(existing);
      task.records.add(existing);
      return true;
    }
    return started.isSingleTop() && started.caller == null && task.running().getLast() == existing;
  }
}
