package tapswarm.boot;

import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A thread of the app's process, with what it is waiting for. */
public final class AppThread {
  /** The process that a thread belongs to. */
  public interface Owner {
    boolean hasEnded();

    /** Called before each thread is started, and may refuse it by throwing. */
    void startingThread();

    void uncaught(Thread thread, Throwable error);

    void exit();

    void cleanAtEnd(java.lang.ref.Cleaner.Cleanable resource);

    /** Called before a host name is looked up or a socket is connected. */
    void usingNetwork(String hostToResolve) throws java.io.IOException;
  }

  private static final Map<Long, AppThread> BY_ID = new ConcurrentHashMap<>();

  public final Thread thread;
  public final Owner owner;

  /** The virtual time at which its wait ends. */
  volatile long wakeAt = VirtualTime.NEVER;

  volatile boolean isParked;
  volatile boolean hasPermit;
  volatile boolean hasTimedOut;

  /** Set during the real sleep of no length that follows a virtual one. */
  volatile boolean isEndingSleep;

  /** The virtual time that has passed because this thread read the clock. */
  volatile long spentNanos;

  volatile boolean isMain;

  private AppThread(Thread thread, Owner owner) {
    this.thread = thread;
    this.owner = owner;
  }

  public static AppThread adopt(Thread thread, Owner owner) {
    AppThread adopted = new AppThread(thread, owner);
    BY_ID.put(thread.threadId(), adopted);
    return adopted;
  }

  public static AppThread adoptMain(Thread thread, Owner owner) {
    AppThread adopted = adopt(thread, owner);
    adopted.isMain = true;
    return adopted;
  }

  /** Null for a thread of the runner or of the JDK. */
  public static AppThread of(Thread thread) {
    return thread == null ? null : BY_ID.get(thread.threadId());
  }

  public static AppThread current() {
    return of(Thread.currentThread());
  }

  /** Forgets the threads that have finished, and gives the rest. */
  public static Collection<AppThread> alive() {
    for (AppThread known : BY_ID.values()) {
      Thread.State state = known.state();
      if (state == Thread.State.TERMINATED || state == Thread.State.NEW && known.owner.hasEnded()) {
        BY_ID.remove(known.thread.threadId());
      }
    }
    return BY_ID.values();
  }

  public Thread.State state() {
    return thread.getState();
  }

  /** Whether it has been woken, though the JVM may still show it as waiting. */
  public boolean isWaking() {
    if (isEndingSleep && state() != Thread.State.WAITING) {
      return true;
    }
    return isParked ? hasPermit : hasTimedOut || thread.isInterrupted();
  }

  public long spentNanos() {
    return spentNanos;
  }

  void checkAlive() {
    if (owner.hasEnded()) {
      throw new ProcessEnded();
    }
  }
}
