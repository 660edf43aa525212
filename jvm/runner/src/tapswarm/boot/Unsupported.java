package tapswarm.boot;

/** The app met a limit of JVM phones, which is never told as the app's own crash. */
public final class Unsupported extends Error {
  public Unsupported(String message) {
    super(message);
  }
}
