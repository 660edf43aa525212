package tapswarm.translator;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Timer;
import java.util.TimerTask;
import tapswarm.translator.apk.BadApk;

/** Translates an app's dex into JVM classes. docs/contributing/translation.md says how. */
public final class Main {
  private static final int FAILED = 1;
  private static final int BAD_INPUT = 2;
  private static final int MAX_MESSAGE_LENGTH = 400;
  private static final Duration DEADLINE = Duration.ofMinutes(5);

  private static final PrintStream ERRORS = System.err;

  private Main() {}

  public static void main(String[] arguments) {
    Options options;
    try {
      options = Options.parse(arguments);
    } catch (IllegalArgumentException usage) {
      exit(FAILED, usage.getMessage());
      return;
    }
    exitAtDeadline();
    // dexlib2 prints remarks on damage that it passes over, and they would bury the one sentence.
    System.setErr(new PrintStream(OutputStream.nullOutputStream()));
    try {
      Translation.run(options, gap -> System.out.println(printable(gap)));
    } catch (BadApk refusal) {
      exit(BAD_INPUT, refusal.getMessage());
    } catch (OutOfMemoryError exhausted) {
      exit(
          BAD_INPUT,
          "The app's dex is corrupt or too large: translating it needs more memory than the"
              + " limit.");
    } catch (StackOverflowError exhausted) {
      exit(BAD_INPUT, "The app's dex is corrupt: its values are nested too deeply.");
    } catch (IOException failure) {
      exit(FAILED, "The translation could not read or write its own files: " + failure + ".");
    } finally {
      System.setErr(ERRORS);
    }
  }

  /** Each method's work is bounded, but a hostile dex can have very many costly methods. */
  private static void exitAtDeadline() {
    TimerTask giveUp =
        new TimerTask() {
          @Override
          public void run() {
            exit(
                BAD_INPUT,
                "Translating the app took longer than the limit of "
                    + DEADLINE.toMinutes()
                    + " minutes.");
          }
        };
    new Timer(true).schedule(giveUp, DEADLINE.toMillis());
  }

  private static void exit(int status, String sentence) {
    ERRORS.println(printable(sentence));
    System.exit(status);
  }

  /** A message may quote the APK, which must not be able to drive or flood a terminal. */
  private static String printable(String sentence) {
    String line = sentence.replaceAll("\\p{C}", "?");
    int half = MAX_MESSAGE_LENGTH / 2;
    return line.length() <= MAX_MESSAGE_LENGTH
        ? line
        : line.substring(0, half) + "..." + line.substring(line.length() - half);
  }
}
