package tapswarm.runner.phone;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import tapswarm.boot.VirtualTime;
import tapswarm.runner.app.AppCode;
import tapswarm.runner.app.AppProcess;
import tapswarm.runner.app.AppProcess.Ending;
import tapswarm.runner.log.CrashReports;
import tapswarm.runner.log.OwnLimits;
import tapswarm.runner.system.SystemServer;

/**
 * Lets the app and the system take turns. Whenever the app is quiet the system takes a step, and
 * when neither has anything to do the clock jumps to the next moment that one of them waits for.
 */
final class Scheduler {
  /** An app that keeps restarting itself, or its activities, is cut short after this many. */
  private static final int MAX_STARTS_PER_PASS = 3;

  private static final int MAX_SYSTEM_STEPS_PER_PASS = 500;

  /** After this much real time, the clock stops at no moment before the end of the pass. */
  private static final Duration MAX_EXACT_PASS = Duration.ofSeconds(20);

  private final String packageName;
  private final AppCode code;
  private final SystemServer system;
  private final MemoryWatch memory = new MemoryWatch();

  /** Both are null unless the app is running. */
  private AppProcess process;

  private ThreadWatch threads;

  private boolean isSpent;
  private OwnLimits.Met lastFatalLimit;

  Scheduler(String packageName, AppCode code, SystemServer system) {
    this.packageName = packageName;
    this.code = code;
    this.system = system;
  }

  /** Whether this JVM can run the app no more. */
  boolean isSpent() {
    return isSpent;
  }

  /** The limit that ended the latest process, if one did. */
  Optional<OwnLimits.Met> fatalLimit() {
    return Optional.ofNullable(lastFatalLimit);
  }

  /** Afterwards the main thread is idle, or the process has ended. That may take longer. */
  void pass(long millis) {
    long end = VirtualTime.now() + TimeUnit.MILLISECONDS.toNanos(millis);
    long exactUntil = System.nanoTime() + MAX_EXACT_PASS.toNanos();
    int starts = 0;
    int systemSteps = 0;
    VirtualTime.setHorizon(end);
    while (!isSpent) {
      if (process == null && system.needsProcess()) {
        if (++starts > MAX_STARTS_PER_PASS) {
          system.forceStop();
        } else {
          start();
        }
      }
      if (process != null && !awaitQuiet()) {
        continue;
      }
      boolean isIdle = process == null || process.isMainIdle();
      boolean isExact = System.nanoTime() < exactUntil;
      if (systemSteps < MAX_SYSTEM_STEPS_PER_PASS
          && isExact
          && system.step(isIdle, this::onBinderThread)) {
        systemSteps++;
        continue;
      }
      long now = VirtualTime.now();
      long next = isExact ? Math.min(VirtualTime.nextWake(), nextTimer(now)) : VirtualTime.NEVER;
      if (isIdle && now >= end && (next > now || !isExact)) {
        break;
      }
      long limit = isIdle ? end : now + threads.nanosUntilAnr();
      if (isIdle || next < limit || !threads.wakesLate()) {
        advance(Math.max(0, Math.min(next, limit) - now), isIdle);
      }
    }
    if (process != null && process.hasCrashed()) {
      // The app's own handler has had its time, and the crash has been logged.
      end(Ending.CRASHED);
    }
    memory.collectIfGrown();
  }

  /** A timer that is due already is one that this pass has no steps left for. */
  private long nextTimer(long now) {
    long due = system.nextTimer();
    return due > now ? due : VirtualTime.NEVER;
  }

  private void advance(long nanos, boolean isMainIdle) {
    if (!isMainIdle) {
      threads.noteMainBlocked(nanos);
    }
    long target = VirtualTime.now() + nanos;
    if (system.connectivity().reachesInternet()) {
      // A server's answers take real time, and the app's timeouts must not run ahead of them.
      LockSupport.parkNanos(nanos);
    }
    VirtualTime.advanceTo(target);
  }

  private void start() {
    lastFatalLimit = null;
    process = new AppProcess(packageName, code, system.connectivity());
    threads = new ThreadWatch(process);
  }

  /** False if the process has ended meanwhile. */
  private boolean awaitQuiet() {
    threads.awaitQuiet();
    if (!process.hasEnded() && threads.isMainStuck()) {
      if (!process.hasCrashed()) {
        String activity = system.scene().front().flattenToShortString();
        CrashReports.anr(packageName, activity, process.main().thread.getStackTrace());
      }
      process.end(Ending.CRASHED);
    }
    if (process.hasEnded()) {
      cleanUp();
    }
    return process != null;
  }

  private void onBinderThread(Runnable callback) {
    process.onBinderThread(callback);
  }

  /** Empty if the app is not running, or stops running before the task is done. */
  <T> Optional<T> onMainThread(Supplier<T> task) {
    AtomicReference<T> result = new AtomicReference<>();
    if (process != null) {
      process.onMainThread(() -> result.set(task.get()));
      pass(0);
    }
    return Optional.ofNullable(result.get());
  }

  /** Ends the process, if there is one. */
  void end(Ending reason) {
    if (process != null) {
      process.end(reason);
      cleanUp();
    }
  }

  private void cleanUp() {
    boolean isFit = process.cleanUp();
    system.forgetProcess();
    if (process.ending() == Ending.CRASHED || process.ending() == Ending.MET_OWN_LIMIT) {
      system.forceStop();
    }
    lastFatalLimit = process.fatalLimit();
    process = null;
    threads = null;
    isSpent = !isFit || memory.hasLeaked();
  }
}
