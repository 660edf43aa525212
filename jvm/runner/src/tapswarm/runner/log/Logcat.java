package tapswarm.runner.log;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import tapswarm.boot.AppThread;
import tapswarm.boot.VirtualTime;

/** The phone's log, as lines in logcat's {@code threadtime} form. */
public final class Logcat {
  /** As on a phone, a longer record is cut. */
  public static final int MAX_RECORD_CHARS = 4068;

  /** A flood of lines between two requests loses the oldest. */
  private static final int MAX_LINES = 300;

  private static final int MAX_REPORT_LINES = 2500;
  private static final int SYSTEM_PID = 600;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("MM-dd HH:mm:ss.SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

  private record Line(long millis, int pid, long tid, char priority, String tag, String text) {
    String printed() {
      String time = TIME.format(Instant.ofEpochMilli(millis));
      return time + " " + pid + " " + tid + " " + priority + " " + tag + ": " + text;
    }
  }

  private static final Deque<Line> LINES = new ArrayDeque<>();
  private static final Deque<Line> REPORTS = new ArrayDeque<>();
  private static volatile int appPid;

  private Logcat() {}

  public static void setAppPid(int pid) {
    appPid = pid;
  }

  public static int appPid() {
    return appPid;
  }

  public static int currentTid() {
    Thread thread = Thread.currentThread();
    return appPid + (thread.getName().equals("main") ? 0 : (int) thread.threadId());
  }

  /** A line from the calling thread, unless its process has ended. */
  public static void app(char priority, String tag, String message) {
    AppThread self = AppThread.current();
    if (self == null) {
      system(priority, tag, message);
    } else if (!self.owner.hasEnded()) {
      add(LINES, appPid, priority, tag, message);
    }
  }

  public static void system(char priority, String tag, String message) {
    add(LINES, SYSTEM_PID, priority, tag, message);
  }

  /** A crash, which no flood of later lines pushes out. */
  static synchronized void report(boolean isFromApp, String tag, String text) {
    REPORTS.addAll(LINES);
    LINES.clear();
    add(REPORTS, isFromApp ? appPid : SYSTEM_PID, 'E', tag, text);
  }

  private static synchronized void add(
      Deque<Line> lines, int pid, char priority, String tag, String message) {
    long millis = VirtualTime.wallMillis(VirtualTime.now());
    int tid = pid == appPid ? currentTid() : pid;
    String oneLineTag = cut(String.valueOf(tag), 100).replace('\n', ' ').replace('\r', ' ');
    for (String text : message.lines().toList()) {
      lines.add(new Line(millis, pid, tid, priority, oneLineTag, cut(text, MAX_RECORD_CHARS)));
      while (lines.size() > (lines == LINES ? MAX_LINES : MAX_REPORT_LINES)) {
        lines.remove();
      }
    }
  }

  static String cut(String text, int length) {
    return text.length() > length ? text.substring(0, length) : text;
  }

  /** Gives the lines since the last call. */
  public static synchronized List<String> drain() {
    REPORTS.addAll(LINES);
    List<String> printed = REPORTS.stream().map(Line::printed).toList();
    LINES.clear();
    REPORTS.clear();
    return printed;
  }

  /** A stand-in for {@code System.out} or {@code System.err}, which a phone logs line by line. */
  public static PrintStream stream(char priority, String tag) {
    ByteArrayOutputStream pending =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void flush() {
            if (count > MAX_RECORD_CHARS || count > 0 && buf[count - 1] == '\n') {
              app(priority, tag, StackText.asOnPhone(toString(StandardCharsets.UTF_8)));
              reset();
            }
          }
        };
    return new PrintStream(pending, true, StandardCharsets.UTF_8);
  }
}
