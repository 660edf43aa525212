package tapswarm.boot;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * The phone's clock. It stands still while the app works, and the runner moves it on once every
 * thread of the app is waiting. A timed wait of such a thread lasts until then.
 */
public final class VirtualTime {
  public static final long NEVER = Long.MAX_VALUE;

  /** Reading the clock moves it a little, so that a loop which polls it comes to an end. */
  private static final long READ_COST_NANOS = 1_000;

  private static final long UPTIME_AT_START = TimeUnit.HOURS.toNanos(1);
  private static final long BOOT_MILLIS =
      System.currentTimeMillis() - TimeUnit.NANOSECONDS.toMillis(UPTIME_AT_START);
  private static final AtomicLong UPTIME = new AtomicLong(UPTIME_AT_START);

  /** A worker that spins on the clock cannot push it beyond the end of the step. */
  private static volatile long horizon;

  private VirtualTime() {}

  /** The uptime in nanoseconds, without the cost of reading it. */
  public static long now() {
    return UPTIME.get();
  }

  public static long nanoTime() {
    return read(AppThread.current());
  }

  public static long currentTimeMillis() {
    return wallMillis(nanoTime());
  }

  public static long wallMillis(long uptimeNanos) {
    return BOOT_MILLIS + TimeUnit.NANOSECONDS.toMillis(uptimeNanos);
  }

  static long read(AppThread reader) {
    if (reader == null || !reader.isMain && now() >= horizon) {
      return now();
    }
    reader.spentNanos += READ_COST_NANOS;
    return UPTIME.addAndGet(READ_COST_NANOS);
  }

  public static void setHorizon(long uptimeNanos) {
    horizon = uptimeNanos;
  }

  public static void extendHorizon(long uptimeNanos) {
    horizon = Math.max(horizon, uptimeNanos);
  }

  /** When the first of the app's timed waits ends. */
  public static long nextWake() {
    long first = NEVER;
    for (AppThread waiter : AppThread.alive()) {
      first = Math.min(first, waiter.wakeAt);
    }
    return first;
  }

  /** Moves the clock on, never back, and ends the waits that are then over. */
  public static void advanceTo(long uptimeNanos) {
    UPTIME.addAndGet(Math.max(0, uptimeNanos - now()));
    for (AppThread waiter : AppThread.alive()) {
      synchronized (waiter) {
        if (waiter.wakeAt > now()) {
          continue;
        }
        waiter.wakeAt = NEVER;
        if (waiter.isParked) {
          LockSupport.unpark(waiter.thread);
        } else {
          // Notifying would need the monitor, and would wake its other waiters too.
          waiter.hasTimedOut = true;
          JdkHooks.interrupt(waiter.thread);
        }
      }
    }
  }

  static long after(long nanos) {
    long now = now();
    return nanos >= NEVER - now ? NEVER : now + nanos;
  }

  /** Stands in for {@link Object#wait()}. */
  public static void await(Object monitor) throws InterruptedException {
    await(monitor, 0, 0);
  }

  /** Stands in for {@link Object#wait(long)}. */
  public static void await(Object monitor, long millis) throws InterruptedException {
    await(monitor, millis, 0);
  }

  /** Stands in for {@link Object#wait(long, int)}. */
  public static void await(Object monitor, long millis, int nanos) throws InterruptedException {
    AppThread self = AppThread.current();
    if (self == null || millis < 0 || nanos < 0) {
      monitor.wait(millis, nanos);
      return;
    }
    self.checkAlive();
    if (millis > 0 || nanos > 0) {
      self.wakeAt = after(Math.max(TimeUnit.MILLISECONDS.toNanos(millis), nanos));
    }
    try {
      monitor.wait();
    } catch (InterruptedException interrupted) {
      self.checkAlive();
      if (!self.hasTimedOut) {
        throw interrupted;
      }
    } finally {
      synchronized (self) {
        self.wakeAt = NEVER;
        if (self.hasTimedOut) {
          Thread.interrupted();
          self.hasTimedOut = false;
        }
      }
    }
  }
}
