package programs;

import static programs.Main.show;

/** Every arithmetic instruction, on the values where implementations tend to differ. */
final class Numbers {
  private static final int[] INTS = {
    0, 1, -1, 7, -33, 200, 70_000, Integer.MIN_VALUE, Integer.MAX_VALUE
  };
  private static final long[] LONGS = {0, 1, -1, 65, 1L << 40, Long.MIN_VALUE, Long.MAX_VALUE};
  private static final double[] REALS = {
    0.0, -0.0, 1.5, -2.75, 3e10, 1e300, Double.MIN_VALUE, Double.NaN, Double.NEGATIVE_INFINITY
  };

  static void run() {
    for (int a : INTS) {
      show("int " + a, literals(a) + " " + conversions(a));
      for (int b : INTS) {
        show("ints " + a + " " + b, ints(a, b));
      }
    }
    for (long a : LONGS) {
      show("long " + a, join(-a, ~a, (int) a, (float) a, (double) a));
      for (long b : LONGS) {
        show("longs " + a + " " + b, longs(a, b));
      }
    }
    for (double a : REALS) {
      float narrow = (float) a;
      show(
          "real " + a,
          join(-a, (int) a, (long) a, -narrow, (int) narrow, (long) narrow, (double) narrow));
      for (double b : REALS) {
        show("doubles " + a + " " + b, doubles(a, b));
        show("floats " + a + " " + b, floats(narrow, (float) b));
      }
    }
    show("shared constants", sharedConstants(Main.zero == 0) + sharedConstants(Main.zero != 0));
  }

  private static String ints(int a, int b) {
    String quotients = b == 0 ? "" : join(a / b, a % b);
    return quotients
        + join(a + b, a - b, a * b, a & b, a | b, a ^ b, a << b, a >> b, a >>> b)
        + join(a < b, a <= b, a > b, a >= b, a == b, a != b);
  }

  private static String literals(int a) {
    return join(a + 3, 3 - a, 3000 - a, a * -5, a / 7, a % 7, a & 12, a | 12, a ^ 12, ~a, -a)
        + join(a + 3000, a * 3000, a / 3000, a % 3000, a & 3000, a | 3000, a ^ 3000)
        + join(a << 3, a >> 3, a >>> 3, a < 0, a <= 0, 0 < a, 0 <= a, a == 0, a != 0);
  }

  private static String conversions(int a) {
    return join((byte) a, (int) (char) a, (short) a, (long) a, (float) a, (double) a);
  }

  private static String longs(long a, long b) {
    int distance = (int) b;
    String quotients = b == 0 ? "" : join(a / b, a % b);
    return quotients
        + join(
            a + b, a - b, a * b, a & b, a | b, a ^ b, a << distance, a >> distance, a >>> distance)
        + join(a < b, a <= b, a > b, a >= b, a == b);
  }

  private static String doubles(double a, double b) {
    return join(a + b, a - b, a * b, a / b, a % b, a < b, a <= b, a > b, a >= b, a == b, !(a < b));
  }

  private static String floats(float a, float b) {
    return join(a + b, a - b, a * b, a / b, a % b, a < b, a <= b, a > b, a >= b, a == b, !(a > b));
  }

  /** Dex keeps one register for equal bits, whatever their types. */
  private static String sharedConstants(boolean first) {
    int bits = first ? 0x3f800000 : 0;
    float real = first ? 1f : 0f;
    long wideBits = first ? 0x3ff0000000000000L : 0L;
    double wideReal = first ? 1d : 0d;
    return mixed(0, 0f, null, false, 0L, 0d) + mixed(bits, real, null, first, wideBits, wideReal);
  }

  private static String mixed(int a, float b, Object c, boolean d, long e, double f) {
    return join(a, b, c, d, e, f);
  }

  private static String join(Object... values) {
    return java.util.Arrays.toString(values);
  }
}
