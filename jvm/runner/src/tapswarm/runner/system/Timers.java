package tapswarm.runner.system;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import tapswarm.boot.VirtualTime;

/** What the system has to do later, on virtual time. */
final class Timers {
  private record Timer(Object owner, long dueAt, Runnable task) {}

  private static final long MAX_DELAY_MILLIS = TimeUnit.DAYS.toMillis(3650);

  private final List<Timer> pending = new ArrayList<>();

  /** Replaces the timer that {@code owner} has set before. */
  void set(Object owner, long delayMillis, Runnable task) {
    cancel(owner);
    long delay = TimeUnit.MILLISECONDS.toNanos(Math.clamp(delayMillis, 0, MAX_DELAY_MILLIS));
    pending.add(new Timer(owner, VirtualTime.now() + delay, task));
    pending.sort(Comparator.comparingLong(Timer::dueAt));
  }

  void cancel(Object owner) {
    pending.removeIf(timer -> timer.owner == owner);
  }

  void cancelAll() {
    pending.clear();
  }

  long nextDue() {
    return pending.isEmpty() ? VirtualTime.NEVER : pending.getFirst().dueAt;
  }

  /** False if none is due. */
  boolean runOne() {
    if (nextDue() > VirtualTime.now()) {
      return false;
    }
    pending.removeFirst().task.run();
    return true;
  }
}
