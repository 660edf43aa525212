package tapswarm.boot;

/** Unwinds a thread whose app process has ended, since the JVM cannot kill a thread. */
public final class ProcessEnded extends Error {
  public ProcessEnded() {
    super(null, null, false, false);
  }
}
