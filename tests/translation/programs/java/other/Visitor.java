package programs.other;

import static programs.Main.show;

import programs.Inheritance;
import programs.Main;

/** Uses a public class whose superclass this package cannot see. */
public final class Visitor extends Inheritance.Middle {
  private Visitor(long weight) {
    super(weight);
  }

  public static void run() {
    show("from another package", new Inheritance.Middle(Main.zero + 7).describe());
    show("protected", new Visitor(Main.zero + 8).describe());
  }

  @Override
  public String describe() {
    return "visitor " + weight + " " + super.describe();
  }
}
