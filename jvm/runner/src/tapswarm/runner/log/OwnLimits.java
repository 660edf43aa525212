package tapswarm.runner.log;

import java.lang.reflect.InaccessibleObjectException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import tapswarm.boot.ProcessEnded;
import tapswarm.boot.Unsupported;

/** Tells the limits of JVM phones from the app's own crashes, and keeps those that were met. */
public final class OwnLimits {
  /** One occurrence. {@code location} is the app's frame that met it, or null. */
  public record Met(String error, String location) {}

  private static final int MAX_PER_REPLY = 50;
  private static final Pattern PLATFORM_FRAME =
      Pattern.compile(
          "(android|androidx|com\\.android|dalvik|javax?|kotlinx?|libcore|org\\.apache\\.harmony|sun)\\..*");

  /** The framework's halves of system services, which fail when ours gives them no answer. */
  private static final Pattern SERVICE_CLIENT =
      Pattern.compile(
          "android\\.(accounts|appwidget|bluetooth|hardware|location|media|nfc|opengl|print"
              + "|renderscript|security|service|speech|system|telecom|telephony|webkit)\\..*"
              + "|android\\.(?!support\\.|arch\\.)[\\w.]*(?<!Fragment|Loader|Preference|Asset)Manager"
              + "(Global)?(\\$.*)?|libcore\\..*|dalvik\\..*");

  /** These keep a phone's rules. The other shadows throw to tell a test's author what to set up. */
  private static final Pattern FAITHFUL =
      Pattern.compile(
          "tapswarm\\..*|.*\\.Shadow(Native.*|Arsc.*|MediaPlayer|Parcel.*|MotionEvent)");

  /** What they throw on purpose, because a phone would. */
  private static final Set<String> AS_ON_PHONES =
      Set.of(
          "java.io.FileNotFoundException",
          "java.lang.IllegalArgumentException",
          "java.lang.IllegalStateException",
          "java.lang.SecurityException",
          "java.net.ConnectException",
          "java.net.UnknownHostException");

  private static final Pattern MISSING_FEATURE =
      Pattern.compile(
          "AndroidKeyStore|AndroidOpenSSL|AndroidCAStore|Software rendering doesn't support"
              + "|Cannot run program|unable to create native thread|Metaspace|[Dd]irect buffer"
              + "|File too large|EGL|eglInitialize|eglChooseConfig");

  private static final List<Met> MET = new ArrayList<>();

  private OwnLimits() {}

  /** Notes a limit that the calling thread has met and can go on from. */
  public static void note(String error) {
    note(new Met(error, location(new Throwable().getStackTrace())));
  }

  public static synchronized void note(Met met) {
    Logcat.system('W', "tapswarm", "Unsupported: " + met.error);
    if (MET.size() < MAX_PER_REPLY) {
      MET.add(met);
    }
  }

  public static synchronized List<Met> drain() {
    List<Met> met = List.copyOf(MET);
    MET.clear();
    return met;
  }

  /** Marks an exception of ours as one that a phone would throw too, by hiding our frames. */
  public static <T extends Throwable> T asOnPhones(T error) {
    error.setStackTrace(
        Arrays.stream(error.getStackTrace())
            .filter(frame -> !frame.getClassName().startsWith("tapswarm.runner."))
            .toArray(StackTraceElement[]::new));
    return error;
  }

  /** The limit that caused an uncaught exception, if one did. */
  public static Optional<Met> behind(Throwable error) {
    List<Throwable> chain = StackText.chain(error);
    for (Throwable link : chain.reversed()) {
      if (isOurs(link, link == chain.getLast())) {
        String text = link instanceof Unsupported ? link.getMessage() : StackText.heading(link);
        return Optional.of(new Met(text, location(link.getStackTrace())));
      }
    }
    return Optional.empty();
  }

  private static boolean isOurs(Throwable error, boolean isRoot) {
    if (error instanceof Unsupported
        || error instanceof ProcessEnded
        || error instanceof InaccessibleObjectException
        || MISSING_FEATURE.matcher(String.valueOf(error.getMessage())).find()) {
      return true;
    }
    if (error instanceof LinkageError linkage) {
      return isOurs(linkage);
    }
    if (!isRoot || error instanceof VirtualMachineError) {
      return error instanceof InternalError;
    }
    String thrower = thrower(error);
    if (thrower.startsWith("org.robolectric.") || thrower.startsWith("tapswarm.runner.")) {
      String name = error.getClass().getName();
      boolean isFaithful = FAITHFUL.matcher(thrower).matches() && AS_ON_PHONES.contains(name);
      return !isFaithful && !name.startsWith("android.");
    }
    boolean isFromDump =
        Arrays.stream(error.getStackTrace())
            .anyMatch(frame -> frame.getClassName().equals("tapswarm.runner.ui.Dump"));
    if (isFromDump && location(error.getStackTrace()) == null) {
      return true;
    }
    boolean isUnanswered =
        error instanceof NullPointerException || error instanceof UnsupportedOperationException;
    return isUnanswered && SERVICE_CLIENT.matcher(thrower).matches();
  }

  /** A class that failed to start, or a library that the APK lacks, fails on a phone as well. */
  private static boolean isOurs(LinkageError error) {
    String message = String.valueOf(error.getMessage());
    if (error instanceof UnsatisfiedLinkError) {
      return !message.startsWith("dlopen failed");
    }
    if (message.startsWith("Could not initialize class ")) {
      return PLATFORM_FRAME.matcher(message.substring(message.lastIndexOf(' ') + 1)).matches();
    }
    return !(error instanceof ExceptionInInitializerError);
  }

  /** The first class on the stack that is no mere helper of its caller. */
  private static String thrower(Throwable error) {
    for (StackTraceElement frame : error.getStackTrace()) {
      String name = frame.getClassName();
      boolean isHelper =
          name.startsWith("java.")
              || name.startsWith("jdk.")
              || name.startsWith("sun.")
              || name.startsWith("tapswarm.boot.")
              || name.startsWith("tapswarm.runner.app.AppCalls")
              || name.startsWith("tapswarm.runner.app.AndroidListIterator")
              || name.startsWith("com.google.common.base.Preconditions");
      if (!isHelper) {
        return name;
      }
    }
    return "";
  }

  private static String location(StackTraceElement[] stack) {
    return StackText.frames(stack).stream()
        .filter(frame -> !PLATFORM_FRAME.matcher(frame).matches())
        .findFirst()
        .orElse(null);
  }
}
