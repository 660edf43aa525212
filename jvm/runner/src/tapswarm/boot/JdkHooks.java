package tapswarm.boot;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Cleaner;
import java.time.Instant;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;

/** What the patched JDK calls. Only the app's threads are treated differently. */
public final class JdkHooks {
  private static volatile MethodHandle plainInterrupt;

  private JdkHooks() {}

  public static long nanoTime() {
    AppThread self = AppThread.current();
    return self == null ? System.nanoTime() : VirtualTime.read(self);
  }

  public static long currentTimeMillis() {
    AppThread self = AppThread.current();
    return self == null
        ? System.currentTimeMillis()
        : VirtualTime.wallMillis(VirtualTime.read(self));
  }

  public static Instant currentInstant() {
    return Instant.ofEpochMilli(currentTimeMillis());
  }

  /** Gives the real nanoseconds to park for, where 0 means until unparked. */
  public static long beforePark(boolean isAbsolute, long time) {
    long nanos =
        isAbsolute ? Math.max(1, TimeUnit.MILLISECONDS.toNanos(time - currentTimeMillis())) : time;
    AppThread self = AppThread.current();
    if (self == null) {
      return nanos;
    }
    self.checkAlive();
    self.isParked = true;
    self.wakeAt = nanos == 0 ? VirtualTime.NEVER : VirtualTime.after(nanos);
    return 0;
  }

  public static void afterPark() {
    AppThread self = AppThread.current();
    if (self != null) {
      synchronized (self) {
        self.wakeAt = VirtualTime.NEVER;
        self.isParked = false;
        self.hasPermit = false;
      }
      self.checkAlive();
    }
  }

  public static void beforeUnpark(Object thread) {
    AppThread target = AppThread.of((Thread) thread);
    if (target != null) {
      target.hasPermit = true;
    }
  }

  /** Sleeps on virtual time, and gives the real milliseconds that are left to sleep. */
  public static long beforeSleep(long millis) throws InterruptedException {
    AppThread self = AppThread.current();
    if (millis < 0 || self == null) {
      return millis;
    }
    if (millis > 0) {
      Object alarm = new Object();
      synchronized (alarm) {
        VirtualTime.await(alarm, millis);
      }
    }
    self.isEndingSleep = true;
    return 0;
  }

  public static void afterSleep() {
    AppThread self = AppThread.current();
    if (self != null) {
      self.isEndingSleep = false;
    }
  }

  public static void beforeStart(Thread thread) {
    AppThread parent = AppThread.current();
    String kind = thread.getClass().getName();
    if (parent == null || kind.startsWith("jdk.") || AppThread.of(thread) != null) {
      return;
    }
    if (thread instanceof ForkJoinWorkerThread
        || kind.startsWith("java.util.concurrent.")
        || thread.getName().equals("CompletableFutureDelayScheduler")) {
      AppThread.adopt(thread, JdkPools.OWNER);
      return;
    }
    parent.checkAlive();
    parent.owner.startingThread();
    AppThread.adopt(thread, parent.owner);
  }

  /** An executor's cleaner holds the app's classes, and they hold the executor, for ever. */
  public static void afterRegister(Cleaner.Cleanable executorShutdown) {
    AppThread self = AppThread.current();
    if (self != null) {
      self.owner.cleanAtEnd(executorShutdown);
    }
  }

  /** Android's date patterns have a few more letters, which ICU also puts into its own. */
  public static String datePattern(String pattern) {
    char[] letters = pattern.toCharArray();
    boolean isQuoted = false;
    for (int at = 0; at < letters.length; at++) {
      isQuoted ^= letters[at] == '\'';
      int known = isQuoted ? -1 : "cbB".indexOf(letters[at]);
      letters[at] = known < 0 ? letters[at] : "Eaa".charAt(known);
    }
    return new String(letters);
  }

  /** Android reads an offset from UTC with or without its colon. */
  public static boolean zoneHasColon(String text, int start, boolean isExpected) {
    return start + 2 < text.length()
        ? text.charAt(start + 2) == ':' || isExpected && !Character.isDigit(text.charAt(start + 2))
        : isExpected;
  }

  /** Android logs an uncaught exception before any handler of the app sees it. */
  public static void beforeUncaught(Thread thread, Throwable error) {
    AppThread dying = AppThread.of(thread);
    if (dying != null) {
      dying.owner.uncaught(thread, error);
    }
  }

  public static void beforeExit() {
    AppThread self = AppThread.current();
    if (self != null) {
      self.owner.exit();
      throw new ProcessEnded();
    }
  }

  public static void beforeResolve(String host) throws IOException {
    AppThread self = AppThread.current();
    if (self != null) {
      self.owner.usingNetwork(host);
    }
  }

  public static void beforeConnect() throws IOException {
    beforeResolve(null);
  }

  /** Interrupts without running an {@code interrupt} method that the app has overridden. */
  public static void interrupt(Thread thread) {
    try {
      if (plainInterrupt == null) {
        plainInterrupt =
            MethodHandles.privateLookupIn(Thread.class, MethodHandles.lookup())
                .findSpecial(
                    Thread.class, "interrupt", MethodType.methodType(void.class), Thread.class);
      }
      plainInterrupt.invokeExact(thread);
    } catch (Throwable impossible) {
      throw new AssertionError(impossible);
    }
  }
}
