package tapswarm.boot;

/** Stands in for the runner's class. */
public final class Unsupported extends Error {
  private static final long serialVersionUID = 1;

  public Unsupported(String message) {
    super(message);
  }
}
