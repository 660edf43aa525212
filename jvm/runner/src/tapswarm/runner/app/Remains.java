package tapswarm.runner.app;

import java.io.IOException;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.channels.FileLock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.util.ReflectionHelpers;
import tapswarm.boot.AppThread;
import tapswarm.boot.JdkHooks;
import tapswarm.boot.ProcessEnded;
import tapswarm.runner.log.Logcat;
import tapswarm.runner.log.StackText;
import tapswarm.runner.shadows.ShadowSQLiteConnection;

/** Takes away what an ended process has left in the JVM, as a kernel would. */
final class Remains {
  private static final Duration TIME_TO_UNWIND = Duration.ofSeconds(3);

  private Remains() {}

  /** False if a thread will not end, as in a deadlock. */
  static boolean awaitThreads(AppThread.Owner process) {
    long deadline = System.nanoTime() + TIME_TO_UNWIND.toNanos();
    while (!threadsOf(process).isEmpty() && System.nanoTime() < deadline) {
      threadsOf(process).forEach(JdkHooks::interrupt);
      LockSupport.parkNanos(500_000);
    }
    List<Thread> left = threadsOf(process);
    left.forEach(
        thread -> Logcat.system('W', "tapswarm", "A thread will not end: " + thread.getName()));
    return left.isEmpty();
  }

  private static List<Thread> threadsOf(AppThread.Owner process) {
    return AppThread.alive().stream()
        .filter(known -> known.owner == process)
        .map(known -> known.thread)
        .toList();
  }

  /** False if something cannot be put back. */
  @SuppressWarnings("deprecation") // Robolectric's shadows still read the application's field.
  static boolean clear(List<Cleaner.Cleanable> resources) {
    try {
      resources.forEach(Cleaner.Cleanable::clean);
      ShadowSQLiteConnection.closeAll();
      releaseFileLocks();
      JdkStatics.restore();
      FrameworkStatics.forgetProcess();
    } catch (IOException | RuntimeException | LinkageError | ProcessEnded failure) {
      Logcat.system('W', "tapswarm", "The process cannot be cleaned up: " + StackText.of(failure));
      return false;
    }
    MainLooper.empty();
    Poller.destroyAll();
    RuntimeEnvironment.application = null;
    RuntimeEnvironment.setActivityThread(null);
    return true;
  }

  private static void releaseFileLocks() throws IOException {
    Map<?, List<Reference<FileLock>>> locksByFile =
        ReflectionHelpers.getStaticField(
            FrameworkStatics.load("sun.nio.ch.FileLockTable"), "lockMap");
    for (List<Reference<FileLock>> locks : locksByFile.values()) {
      for (Reference<FileLock> held : List.copyOf(locks)) {
        if (held.get() instanceof FileLock lock) {
          lock.acquiredBy().close();
        }
      }
    }
    locksByFile.clear();
  }
}
