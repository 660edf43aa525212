package org.example.shop.topics;

/** Ways for the process to end. */
public final class Crashes extends Topic {
  @Override
  void addButtons() {
    button("Crash on main", Crashes::failOnMain);
    button("Crash on worker", () -> onWorker(Crashes::failOnWorker));
    button("Crash in onCreate", () -> startActivity(intentFor(BrokenScreen.class)));
    button("Overflow the stack", () -> recurse(0));
    button("System exit", () -> System.exit(7));
    button("Kill process", () -> android.os.Process.killProcess(android.os.Process.myPid()));
    query(
        "Halt by reflection",
        () -> Runtime.class.getMethod("halt", int.class).invoke(Runtime.getRuntime(), 7));
  }

  private static void failOnMain() {
    throw new IllegalArgumentException("thrown on the main thread");
  }

  private static void failOnWorker() {
    throw new IllegalStateException("thrown on a worker");
  }

  private static int recurse(int depth) {
    return recurse(depth + 1) + 1;
  }
}
