package tapswarm.runner.system;

import android.content.ComponentName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One back stack. */
final class Task {
  final int id;
  final String affinity;

  /** The root is first. One that is finishing stays until it has been destroyed. */
  final List<ActivityRecord> records = new ArrayList<>();

  Task(int id, String affinity) {
    this.id = id;
    this.affinity = affinity;
  }

  List<ActivityRecord> running() {
    return records.stream().filter(record -> !record.isFinishing).toList();
  }

  Optional<ActivityRecord> topmost(ComponentName component) {
    return running().reversed().stream()
        .filter(record -> record.component().equals(component))
        .findFirst();
  }

  boolean hasAtRoot(ActivityRecord record) {
    return records.stream()
        .takeWhile(below -> below != record)
        .allMatch(below -> below.isFinishing);
  }

  void finishAbove(ActivityRecord record) {
    records.subList(records.indexOf(record) + 1, records.size()).forEach(ActivityRecord::cancel);
  }

  void finishAll() {
    records.forEach(ActivityRecord::cancel);
  }
}
