package programs;

import static programs.Main.show;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** Loops, switches, lambdas, and calls with more arguments than dex's short forms hold. */
final class Flow {
  sealed interface Shape permits Circle, Square {}

  record Circle(double radius) implements Shape {}

  record Square(long side, String name) implements Shape {}

  static void run() {
    for (int key : new int[] {Integer.MIN_VALUE, -2, -1, 0, 1, 2, 3, 1000, Integer.MAX_VALUE}) {
      show("switch " + key, dense(key) + sparse(key));
    }
    for (String word : List.of("Aa", "BB", "C", "")) {
      show("string switch " + word, byWord(word));
    }
    for (TimeUnit unit : TimeUnit.values()) {
      show(
          "enum switch " + unit,
          switch (unit) {
            case DAYS, HOURS -> 1;
            case SECONDS -> 2;
            default -> 3;
          });
    }
    show("loops", loops(Main.zero + 9));
    show("rotation", rotate(Main.zero + 1, 2, 3.5, 4f, "five", 6, 7, 8L, (byte) 9));
    lambdas(Main.zero + 3);
    for (Shape shape : List.of(new Circle(1.5), new Square(2, "box"))) {
      show("shape", shape instanceof Square square ? square.name() : shape.equals(new Circle(1.5)));
    }
    show(
        "built across a branch",
        new StringBuilder(Main.zero == 0 ? new String("a") : "b").reverse());
  }

  @SuppressWarnings("fallthrough")
  private static String dense(int key) {
    String path = "";
    switch (key) {
      case -1:
        path += "a";
      case 0:
        path += "b";
        break;
      case 2:
        return "c";
      default:
        path += "d";
      case 3:
        path += "e";
    }
    return path;
  }

  private static int sparse(int key) {
    return switch (key) {
      case Integer.MIN_VALUE -> 1;
      case -2, 1000 -> 2;
      case Integer.MAX_VALUE -> 3;
      default -> 4;
    };
  }

  /** The first two have one hash. */
  private static int byWord(String word) {
    return switch (word) {
      case "Aa" -> 1;
      case "BB" -> 2;
      case "" -> 3;
      default -> 4;
    };
  }

  private static String loops(int limit) {
    Object previous = null;
    float sum = 0;
    int steps = 0;
    outer:
    for (int row = 0; row < limit; row++) {
      int column = row;
      do {
        steps++;
        if (column == 5) {
          continue outer;
        }
        if (previous != null && row * column > 40) {
          break outer;
        }
        sum += column / 4f;
        previous = column % 3 == 0 ? null : "at " + column;
      } while (--column > 0);
    }
    return previous + " " + sum + " " + steps;
  }

  private static String rotate(
      long a, long b, double c, float d, String e, int f, int g, long h, byte i) {
    for (int turn = 0; turn < i; turn++) {
      long held = a;
      a = b;
      b = h;
      h = held + f;
      int swapped = f;
      f = g;
      g = swapped;
      c += d;
    }
    return a + " " + b + " " + c + " " + e + " " + f + " " + g + " " + h;
  }

  private static void lambdas(int captured) {
    double wide = captured * 1.5;
    IntSupplier closure = () -> (int) (captured + wide);
    BiFunction<String, Integer, Character> unbound = String::charAt;
    Supplier<Supplier<StringBuilder>> nested = () -> StringBuilder::new;
    show("lambdas", nested.get().get().append(closure.getAsInt()).append(unbound.apply("word", 2)));
  }
}
