package programs;

import static programs.Main.show;

import java.io.IOException;

/** Which handler runs, and what the variables hold when it does. */
final class Exceptions {
  private static final class FailsToLoad {
    static int value = 1 / Main.zero;
  }

  private record Resource(StringBuilder log, String name) implements AutoCloseable {
    @Override
    public void close() throws IOException {
      log.append(" close ").append(name);
      throw new IOException(name);
    }
  }

  static void run() {
    for (int fault = Main.zero; fault <= 10; fault++) {
      show("handler " + fault, handlerOrder(fault));
      show("progress " + fault, progress(fault));
    }
    for (int exit = Main.zero; exit < 4; exit++) {
      show("finally " + exit, leaveThroughFinally(exit));
    }
    show("resources", resources());
    show("null array", nullArray());
  }

  private static int provoke(int fault) throws IOException {
    Object[] strings = new String[1];
    Object text = Main.zero == 0 ? "text" : 1;
    return switch (fault) {
      case 1 -> 1 / Main.zero;
      case 2 -> (int) (1L % Main.zero);
      case 3 -> strings[fault].hashCode();
      case 4 -> strings[0].hashCode();
      case 5 -> (Integer) text;
      case 6 -> new int[Main.zero - 1].length;
      case 7 -> (strings[0] = fault).hashCode();
      case 8 -> throw new IOException();
      case 9 -> FailsToLoad.value;
      default -> fault;
    };
  }

  private static String handlerOrder(int fault) {
    try {
      try {
        return "value " + provoke(fault);
      } catch (ArithmeticException | ArrayStoreException expected) {
        return "first " + expected.getClass().getName();
      } catch (IndexOutOfBoundsException unused) {
        return "second " + provoke(8);
      } catch (RuntimeException expected) {
        return "third " + expected.getClass().getName();
      }
    } catch (IOException unused) {
      return "outer";
    } catch (Throwable expected) {
      return "last " + (expected instanceof LinkageError);
    }
  }

  /** A call that throws must leave the variable of its result as it was. */
  private static String progress(int fault) {
    int stage = 0;
    float real = 0;
    long result = -1;
    Object last = null;
    try {
      stage = 1;
      result = provoke(fault / 2);
      real = 2;
      last = "between";
      result = provoke(fault);
      stage = 3;
      last = new int[] {stage};
      result = 100 / (fault - 10);
    } catch (Throwable unused) {
      stage += 10;
    }
    return stage + " " + real + " " + result + " " + (last instanceof String);
  }

  @SuppressWarnings("finally")
  private static String leaveThroughFinally(int exit) {
    StringBuilder log = new StringBuilder();
    for (int round = 0; round < 2; round++) {
      try {
        try {
          if (exit == 0) {
            continue;
          }
          if (exit == 1) {
            break;
          }
          if (exit == 2) {
            return log.append("returned").toString();
          }
          throw new IllegalStateException();
        } finally {
          log.append("inner ");
        }
      } finally {
        log.append("outer ");
        if (exit == 3) {
          return log + "overruled";
        }
      }
    }
    return log.toString();
  }

  private static String resources() {
    StringBuilder log = new StringBuilder();
    try (Resource first = new Resource(log, "a");
        Resource second = new Resource(log, "b")) {
      throw new IllegalStateException(first.name() + second.name());
    } catch (IOException | IllegalStateException failure) {
      return failure.getMessage() + log + " " + failure.getSuppressed().length;
    }
  }

  private static String nullArray() {
    float[] absent = null;
    try {
      absent[0] = absent[1] + absent.length;
      return "stored";
    } catch (NullPointerException expected) {
      return "thrown";
    }
  }
}
