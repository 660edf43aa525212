package tapswarm.runner.log;

import java.util.List;

/** Logs crashes in the very words of a phone, since tapswarm reads them as it reads a phone's. */
public final class CrashReports {
  private static final int MAX_ANR_FRAMES = 256;

  private static volatile String anrTrace;

  private CrashReports() {}

  public static void fatalException(String packageName, Thread thread, Throwable error) {
    String threadName = thread.getName().replaceAll("\\s", " ");
    Logcat.report(
        true,
        "AndroidRuntime",
        "FATAL EXCEPTION: %s\nProcess: %s, PID: %s\n%s"
            .formatted(threadName, packageName, Logcat.appPid(), StackText.of(error)));
  }

  public static void anr(String packageName, String activity, StackTraceElement[] mainStack) {
    int pid = Logcat.appPid();
    Logcat.report(
        false,
        "ActivityManager",
        """
        ANR in %s (%s)
        PID: %s
        Reason: Input dispatching timed out (%s is not responding. Waited 5000ms for MotionEvent)
        """
            .formatted(packageName, activity, pid, activity));
    List<String> frames = StackText.frames(mainStack).stream().limit(MAX_ANR_FRAMES).toList();
    anrTrace =
        """
        Drop box contents: 1 entries
        ========================================
        Process: %s
        PID: %s

        ----- pid %s -----
        "main" prio=5 tid=1
          at %s
        """
            .formatted(packageName, pid, pid, String.join("\n  at ", frames));
  }

  /** The main thread's stack at the last ANR, as a phone's drop box has it, or null. Given once. */
  public static String takeAnrTrace() {
    String trace = anrTrace;
    anrTrace = null;
    return trace;
  }
}
