package programs;

import programs.other.Visitor;

/** Each program prints what it computes. A translation must print the same. */
public final class Main {
  /** Opaque to the optimisers, so that they leave the computing to run time. */
  public static volatile int zero;

  private Main() {}

  public static void main(String[] arguments) throws Exception {
    Numbers.run();
    Tables.run();
    Flow.run();
    Exceptions.run();
    Monitors.run();
    Inheritance.run();
    Visitor.run();
    Reflection.run();
    Traces.run();
  }

  public static void show(String label, Object value) {
    System.out.println(label + ": " + value);
  }
}
