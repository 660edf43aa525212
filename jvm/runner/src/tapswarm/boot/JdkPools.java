package tapswarm.boot;

import java.lang.ref.Cleaner;

/**
 * Owns the threads of the JDK's own pools. They work for the app, so they are waited for and keep
 * virtual time. The pools belong to the whole JVM, so they outlive each of the app's processes.
 */
final class JdkPools implements AppThread.Owner {
  static final JdkPools OWNER = new JdkPools();

  private JdkPools() {}

  @Override
  public boolean hasEnded() {
    return false;
  }

  @Override
  public void startingThread() {}

  @Override
  public void uncaught(Thread thread, Throwable error) {}

  @Override
  public void exit() {}

  @Override
  public void cleanAtEnd(Cleaner.Cleanable resource) {}

  @Override
  public void usingNetwork(String hostToResolve) {}
}
