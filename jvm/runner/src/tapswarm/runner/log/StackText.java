package tapswarm.runner.log;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import tapswarm.boot.PhonePaths;

/** Writes stacks as ART does, so that a crash gets the signature that it has on a phone. */
public final class StackText {
  private static final int MAX_CAUSES = 12;
  private static final int MAX_FRAMES = 128;
  private static final int MAX_MESSAGE_CHARS = 2000;
  private static final int MAX_MESSAGE_LINES = 20;

  private static final List<String> FOREIGN_TO_PHONES =
      List.of("tapswarm.runner.", "tapswarm.boot.", "org.robolectric.", "jdk.");
  private static final Pattern INSTRUMENTED_NAME =
      Pattern.compile("\\$\\$robo\\$\\$(\\w+\\$(?!nativeBinding))?");

  private record Rewording(Pattern hotSpot, String art) {
    Rewording(String hotSpot, String art) {
      this(Pattern.compile(hotSpot + "(?: because .*? is null)?"), art);
    }
  }

  private static final Pattern FAILED_CAST =
      Pattern.compile("class (\\S+) cannot be cast to class (\\S+) \\(.*\\)");

  /** The member that was reached through null is part of a crash's signature. */
  private static final List<Rewording> NULL_MESSAGES =
      List.of(
          new Rewording(
              "Cannot invoke \"([^\"]*)\"",
              "Attempt to invoke virtual method '$1' on a null object reference"),
          new Rewording(
              "Cannot read field \"([^\"]*)\"",
              "Attempt to read from field '$1' on a null object reference"),
          new Rewording(
              "Cannot assign field \"([^\"]*)\"",
              "Attempt to write to field '$1' on a null object reference"),
          new Rewording("Cannot read the array length", "Attempt to get length of null array"),
          new Rewording("Cannot load from [\\w/]+ array", "Attempt to read from null array"),
          new Rewording("Cannot store to [\\w/]+ array", "Attempt to write to null array"),
          new Rewording("Cannot throw exception", "throw with null exception"),
          new Rewording(
              "Cannot (?:enter|exit) synchronized block",
              "Null reference used for synchronization (monitor-enter)"));

  private StackText() {}

  /** An exception and its causes, outermost first. A very long chain loses its middle. */
  public static List<Throwable> chain(Throwable error) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<Throwable> chain = new ArrayList<>();
    for (Throwable link = error; link != null && seen.add(link); link = link.getCause()) {
      if (chain.size() == MAX_CAUSES) {
        chain.removeLast();
      }
      chain.add(link);
    }
    return chain;
  }

  public static String of(Throwable error) {
    StringBuilder text = new StringBuilder();
    List<String> enclosing = List.of();
    for (Throwable link : chain(error)) {
      text.append(text.isEmpty() ? "" : "Caused by: ").append(heading(link)).append('\n');
      List<String> frames = frames(link.getStackTrace());
      int shared = 0;
      while (shared < Math.min(frames.size(), enclosing.size())
          && frames.reversed().get(shared).equals(enclosing.reversed().get(shared))) {
        shared++;
      }
      int printed = Math.min(frames.size() - shared, MAX_FRAMES);
      frames.subList(0, printed).forEach(frame -> text.append("\tat ").append(frame).append('\n'));
      if (printed < frames.size()) {
        text.append("\t... ").append(frames.size() - printed).append(" more\n");
      }
      enclosing = frames;
    }
    return text.toString();
  }

  static String heading(Throwable error) {
    String heading = Logcat.cut(String.valueOf(error.toString()), MAX_MESSAGE_CHARS);
    return asOnPhone(String.join("\n", heading.lines().limit(MAX_MESSAGE_LINES).toList()));
  }

  /** Rewords what only HotSpot and Robolectric say. */
  public static String asOnPhone(String text) {
    String reworded = PhonePaths.withoutRoot(text);
    if (text.contains("Cannot ")) {
      for (Rewording rewording : NULL_MESSAGES) {
        reworded = rewording.hotSpot.matcher(reworded).replaceAll(rewording.art);
      }
    }
    reworded = FAILED_CAST.matcher(reworded).replaceAll("$1 cannot be cast to $2");
    return INSTRUMENTED_NAME.matcher(reworded).replaceAll("");
  }

  /** The frames that a phone would have too, each as it follows {@code at}. */
  public static List<String> frames(StackTraceElement[] stack) {
    List<String> frames = new ArrayList<>();
    String instrumented = "";
    for (StackTraceElement frame : stack) {
      String name = asOnPhone(frame.getMethodName()).replace("$nativeBinding", "");
      String method = frame.getClassName() + "." + name.replace("__constructor__", "<init>");
      // Robolectric splits a method into its code and a stub that calls the code.
      boolean isStub = method.equals(instrumented) || name.equals("nativeBinding");
      instrumented = frame.getMethodName().startsWith("$$robo") ? method : "";
      if (!isStub && FOREIGN_TO_PHONES.stream().noneMatch(method::startsWith)) {
        frames.add(method + "(" + source(frame) + ")");
      }
    }
    return frames;
  }

  private static String source(StackTraceElement frame) {
    if (frame.isNativeMethod()) {
      return "Native Method";
    }
    String file = frame.getFileName() == null ? "Unknown Source" : frame.getFileName();
    return frame.getLineNumber() < 0 ? file : file + ":" + frame.getLineNumber();
  }
}
