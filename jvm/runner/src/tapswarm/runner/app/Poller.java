package tapswarm.runner.app;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Where a looper's thread waits for its next message, on virtual time. */
public final class Poller {
  /** A looper that never runs dry would stop the clock, so after this many messages it pauses. */
  private static final int BURST = 1000;

  private static final int MESSAGES_BETWEEN_PAUSES = 4;
  private static final int PAUSE_MILLIS = 20;

  private static final Map<Long, Poller> BY_HANDLE = new ConcurrentHashMap<>();
  private static final AtomicLong HANDLES = new AtomicLong();
  private static final Poller OF_ENDED_PROCESS = new Poller();

  private volatile Thread thread;
  private volatile boolean isWoken;
  private volatile boolean isPolling;
  private volatile long polls;
  private int messagesInARow;

  public static long create() {
    long handle = HANDLES.incrementAndGet();
    BY_HANDLE.put(handle, new Poller());
    return handle;
  }

  public static Poller of(long handle) {
    return BY_HANDLE.getOrDefault(handle, OF_ENDED_PROCESS);
  }

  public static void destroy(long handle) {
    BY_HANDLE.remove(handle);
  }

  static void destroyAll() {
    BY_HANDLE.clear();
  }

  /** A negative timeout has no end. */
  public void poll(int timeoutMillis) {
    thread = Thread.currentThread();
    polls++;
    int pause = timeoutMillis;
    if (timeoutMillis != 0 && !isWoken) {
      messagesInARow = 0;
    } else if (++messagesInARow > BURST) {
      messagesInARow -= MESSAGES_BETWEEN_PAUSES;
      pause = PAUSE_MILLIS;
    } else {
      isWoken = false;
      return;
    }
    // Parking would return at once on an interrupted thread, which a real poll ignores.
    boolean wasInterrupted = Thread.interrupted();
    isPolling = true;
    if (pause < 0) {
      LockSupport.park();
    } else {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pause));
    }
    polls++;
    isPolling = false;
    isWoken = false;
    if (wasInterrupted) {
      thread.interrupt();
    }
  }

  public void wake() {
    isWoken = true;
    if (thread != Thread.currentThread()) {
      LockSupport.unpark(thread);
    }
  }

  public boolean isPolling() {
    return isPolling;
  }

  /** Changes between any two messages. */
  long polls() {
    return polls;
  }
}
