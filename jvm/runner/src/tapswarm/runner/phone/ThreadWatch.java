package tapswarm.runner.phone;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import tapswarm.boot.AppThread;
import tapswarm.boot.VirtualTime;
import tapswarm.runner.app.AppProcess;

/** Waits for the work of one process, and notices a main thread that will not finish its own. */
final class ThreadWatch {
  /** How long a phone waits for the main thread. */
  static final Duration ANR_TIMEOUT = Duration.ofSeconds(5);

  /** More than a phone allows, since a JVM is slow on code that it runs for the first time. */
  private static final Duration MAX_CPU_PER_MESSAGE = Duration.ofSeconds(15);

  private static final Duration MAX_CPU_ON_STILL_CLOCK = Duration.ofSeconds(5);

  /** A worker that computes for longer is left to go on in the background. */
  private static final Duration MAX_CPU_PER_WORKER = Duration.ofSeconds(4);

  /** A running thread that gets no processor time for this long is waiting in native code. */
  private static final Duration MAX_NATIVE_WAIT = Duration.ofSeconds(1);

  private static final Duration GRACE_BEFORE_ANR = Duration.ofMillis(500);

  private static final long MIN_PAUSE_NANOS = 50_000;
  private static final long MAX_PAUSE_NANOS = 2_000_000;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  /** A thread's unbroken spell of work. */
  private static final class Spell {
    final long startCpu;
    long lastCpu;
    long lastMovedAt = System.nanoTime();

    Spell(long cpu) {
      startCpu = cpu;
      lastCpu = cpu;
    }

    boolean exceeds(long cpu, Duration maxCpu, Duration maxStill) {
      if (cpu != lastCpu) {
        lastCpu = cpu;
        lastMovedAt = System.nanoTime();
      }
      return cpu - startCpu > maxCpu.toNanos()
          || System.nanoTime() - lastMovedAt > maxStill.toNanos();
    }
  }

  private final AppProcess process;
  private final Map<AppThread, Spell> spells = new IdentityHashMap<>();

  private long message = -1;
  private Spell messageSpell;
  private long spentBeforeMessage;
  private long blockedNanos;
  private boolean hasHadGrace;
  private boolean isMainStuck;

  ThreadWatch(AppProcess process) {
    this.process = process;
  }

  /** Returns once no thread can go on without time passing, or the process is past saving. */
  void awaitQuiet() {
    long lastCpu = -1;
    long pause = MIN_PAUSE_NANOS;
    while (!process.hasEnded() && !isMainStuck()) {
      long cpu = cpuIfAllWait();
      // One thread may have woken another and gone to sleep between our looks at the two.
      if (cpu >= 0 && cpu == lastCpu) {
        return;
      }
      lastCpu = cpu;
      if (cpu < 0) {
        letClockRunIfNeeded();
        LockSupport.parkNanos(pause);
        pause = Math.min(pause + pause / 4, MAX_PAUSE_NANOS);
      }
    }
  }

  /** A thread that spins may be waiting for another's sleep to end, or for a time of its own. */
  private void letClockRunIfNeeded() {
    if (process.isMainIdle()) {
      return;
    }
    Spell message = currentMessage();
    if (!isWorking(process.main())) {
      VirtualTime.extendHorizon(VirtualTime.now() + ANR_TIMEOUT.toNanos());
    } else if (message.lastCpu - message.startCpu > MAX_CPU_ON_STILL_CLOCK.toNanos()) {
      VirtualTime.advanceTo(VirtualTime.now() + MAX_PAUSE_NANOS);
    }
  }

  /** The processor time of the waiting threads, or -1 if one that is waited for is working. */
  private long cpuIfAllWait() {
    long total = 0;
    boolean isWorking = false;
    for (AppThread thread : AppThread.alive()) {
      long cpu = Math.max(0, THREADS.getThreadCpuTime(thread.thread.threadId()));
      if (!isWorking(thread)) {
        spells.remove(thread);
        total += cpu;
      } else if (thread == process.main()) {
        isWorking = true;
        isMainStuck |=
            currentMessage().exceeds(cpu, MAX_CPU_PER_MESSAGE, ANR_TIMEOUT.multipliedBy(2));
      } else {
        Duration allowed = process.isMainIdle() ? MAX_CPU_PER_WORKER : MAX_CPU_PER_MESSAGE;
        Spell spell = spells.computeIfAbsent(thread, unused -> new Spell(cpu));
        isWorking |= !spell.exceeds(cpu, allowed, MAX_NATIVE_WAIT);
      }
    }
    spells.keySet().removeIf(thread -> thread.state() == Thread.State.TERMINATED);
    return isWorking ? -1 : total;
  }

  private static boolean isWorking(AppThread thread) {
    return switch (thread.state()) {
      case RUNNABLE -> true;
      case WAITING, TIMED_WAITING -> thread.isWaking();
      case BLOCKED -> !isBlockedByAppThread(thread);
      case NEW, TERMINATED -> false;
    };
  }

  private static boolean isBlockedByAppThread(AppThread thread) {
    ThreadInfo info = THREADS.getThreadInfo(thread.thread.threadId());
    return info != null
        && AppThread.alive().stream()
            .anyMatch(owner -> owner.thread.threadId() == info.getLockOwnerId());
  }

  private Spell currentMessage() {
    long progress = process.mainProgress();
    if (progress != message) {
      message = progress;
      messageSpell = new Spell(THREADS.getThreadCpuTime(process.main().thread.threadId()));
      spentBeforeMessage = process.main().spentNanos();
      blockedNanos = 0;
      hasHadGrace = false;
    }
    return messageSpell;
  }

  /**
   * On a busy machine, a thread that was woken or that waits for the disk can look quiet. So the
   * main thread gets real time, once in each message, before the clock jumps to an ANR.
   */
  boolean wakesLate() {
    currentMessage();
    if (hasHadGrace) {
      return false;
    }
    hasHadGrace = true;
    long start = System.nanoTime();
    while (process.mainProgress() == message && !isWorking(process.main()) && !process.hasEnded()) {
      boolean isAnyWorking = AppThread.alive().stream().anyMatch(ThreadWatch::isWorking);
      if (System.nanoTime() - start > (isAnyWorking ? ANR_TIMEOUT : GRACE_BEFORE_ANR).toNanos()) {
        return false;
      }
      LockSupport.parkNanos(MAX_PAUSE_NANOS);
    }
    return true;
  }

  /** Called when the clock is moved on while the main thread is in the middle of a message. */
  void noteMainBlocked(long nanos) {
    currentMessage();
    blockedNanos += nanos;
  }

  /** The virtual time that the main thread's current message may still take. */
  long nanosUntilAnr() {
    currentMessage();
    return ANR_TIMEOUT.toNanos()
        - blockedNanos
        - (process.main().spentNanos() - spentBeforeMessage);
  }

  boolean isMainStuck() {
    return isMainStuck || !process.isMainIdle() && nanosUntilAnr() <= 0;
  }
}
