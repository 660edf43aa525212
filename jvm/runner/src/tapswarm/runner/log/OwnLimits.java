package tapswarm.runner.log;

import java.lang.reflect.InaccessibleObjectException;
import java.security.NoSuchAlgorithmException;
import java.security.NoSuchProviderException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tapswarm.boot.ProcessEnded;
import tapswarm.boot.Unsupported;
import tapswarm.runner.launch.NativeStubs;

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

  private static final Pattern NEEDS_GPU_OR_DRIVER =
      Pattern.compile(
          "android\\.(graphics\\.pdf|hardware\\.camera2|media\\.audiofx|opengl|renderscript)\\..*|android\\.media\\.MediaCodec.*");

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

  /** Words in an exception's message that name something of ours, or something that we lack. */
  private static final Pattern MISSING_FEATURE =
      Pattern.compile(
          String.join(
              "|",
              "tapswarm\\.runner\\.",
              "org\\.robolectric\\.",
              "Android(CAStore|KeyStore|OpenSSL)",
              "Required method checkServerTrusted",
              "Software rendering doesn't support",
              "\\bEGL|eglInitialize|eglChooseConfig",
              "Cannot run program",
              "Operation not permitted",
              "File too large",
              "unable to create native thread",
              "Metaspace",
              "[Dd]irect buffer"));

  /** The class that a linkage error misses, or the one whose method it misses. */
  private static final Pattern MISSING_CLASS =
      Pattern.compile("([\\w$]+(?:/[\\w$]+)+)|'\\S+ ([\\w$.]+)\\(.*");

  private static final Pattern FROM_PLATFORM =
      Pattern.compile(
          "(android(?!\\.support\\.|\\.arch\\.)|com\\.(android|google\\.android\\.maps)|dalvik|javax?"
              + "|junit|libcore|org\\.(apache|json|w3c|xml|xmlpull)|sun|tapswarm)\\..*");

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
    Throwable root = chain.getLast();
    return NativeStubs.justGaveNull()
        .filter(method -> root instanceof NullPointerException)
        .map(missing -> new Met(missing + " is not there", location(root.getStackTrace())));
  }

  private static boolean isOurs(Throwable error, boolean isRoot) {
    if (error instanceof Unsupported
        || error instanceof ProcessEnded
        || error instanceof InaccessibleObjectException
        || error instanceof NoSuchAlgorithmException
        || error instanceof NoSuchProviderException
        || MISSING_FEATURE
            .matcher(StackText.asOnPhone(String.valueOf(error.getMessage())))
            .find()) {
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
      boolean isUnderLocked = String.valueOf(error.getMessage()).contains("under-locked");
      return !isFaithful && !isUnderLocked && !name.startsWith("android.");
    }
    boolean isFromDump =
        Arrays.stream(error.getStackTrace())
            .anyMatch(frame -> frame.getClassName().equals("tapswarm.runner.ui.Dump"));
    if (isFromDump && location(error.getStackTrace()) == null) {
      return true;
    }
    if (NEEDS_GPU_OR_DRIVER.matcher(thrower).matches()) {
      return true;
    }
    boolean isUnanswered =
        error instanceof NullPointerException || error instanceof UnsupportedOperationException;
    return isUnanswered && SERVICE_CLIENT.matcher(thrower).matches();
  }

  /** A class that failed to start, or code that the APK itself lacks, fails on a phone as well. */
  private static boolean isOurs(LinkageError error) {
    String message = String.valueOf(error.getMessage());
    if (error instanceof UnsatisfiedLinkError) {
      return !message.startsWith("dlopen failed");
    }
    if (message.startsWith("Could not initialize class ")) {
      return PLATFORM_FRAME.matcher(message.substring(message.lastIndexOf(' ') + 1)).matches();
    }
    Matcher missing = MISSING_CLASS.matcher(message);
    if ((error instanceof NoClassDefFoundError || error instanceof NoSuchMethodError)
        && missing.matches()) {
      String name =
          missing.group(1) == null ? missing.group(2) : missing.group(1).replace('/', '.');
      return FROM_PLATFORM.matcher(name).matches();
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
