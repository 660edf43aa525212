package tapswarm.runner.app;

import tapswarm.boot.ProcessEnded;

/**
 * Stops the code of a process that has ended. Each {@link AppClassLoader} defines its own copy, and
 * the app's code calls {@link #check} on entering a method or a handler, and at each turn of a
 * loop.
 */
public final class ProcessFlag {
  public static volatile boolean hasEnded;

  private ProcessFlag() {}

  public static void check() {
    if (hasEnded) {
      throw new ProcessEnded();
    }
  }
}
