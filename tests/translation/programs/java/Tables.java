package programs;

import static programs.Main.show;

import java.util.Arrays;

/**
 * Arrays of every type. Dex has one instruction for ints and floats, and one for longs and doubles.
 */
final class Tables {
  static final float NEGATIVE_ZERO = -0f;
  static double half = 0.5;
  static char letter = '\uffee';
  static byte small = -3;
  static boolean flag = true;
  static String text = "caf\u00e9 \u0000 \ud83d\ude00";

  static void run() {
    show(
        "statics",
        NEGATIVE_ZERO + " " + half + " " + (int) letter + " " + small + flag + text.hashCode());
    shortTables();
    longTables();
    for (int choice = 0; choice < 2; choice++) {
      copyWithoutArithmetic(choice + Main.zero == 0);
    }
    int[][][] cube = new int[2][3][Main.zero + 4];
    cube[1][2][3] = 9;
    show("cube", Arrays.deepToString(cube.clone()));
    show(
        "objects",
        Arrays.deepToString(new Object[] {"a", null, new int[] {Main.zero, 2}, cube[0][0]}));
  }

  private static void shortTables() {
    Object[] tables = {
      new boolean[] {true, false, true},
      new byte[] {-128, 0, 127},
      new short[] {-32768, 1, 32767},
      new char[] {'a', 32768, 65535},
      new int[] {Integer.MIN_VALUE, 0, 5, 6, 7, 8},
      new float[] {-0f, Float.NaN, 1e-40f},
      new long[] {Long.MIN_VALUE, -1, 1L << 33},
      new double[] {-0d, Double.NaN, Math.PI}
    };
    show("short tables", Arrays.deepToString(tables));
  }

  private static void longTables() {
    Object[] tables = {
      new byte[] {-128, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 127},
      new short[] {-32768, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 300, 32767},
      new char[] {
        65535, 32768, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111
      },
      new int[] {Integer.MIN_VALUE, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 0x1020304},
      new long[] {
        Long.MIN_VALUE, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 0x102030405060708L, 14
      },
      new float[] {-0f, Float.NaN, 1e-40f, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14.5f},
      new double[] {-0d, Double.NaN, Math.E, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14.5}
    };
    show("long tables", Arrays.deepToString(tables));
  }

  /** Only the arrays' types say what these elements are. */
  private static void copyWithoutArithmetic(boolean first) {
    float[][] floats = first ? new float[][] {{1.5f, 2.5f}} : null;
    double[] doubles = first ? null : new double[] {1.5, 2.5};
    Object[][] rows = first ? new String[][] {{"a", "b"}} : new Integer[][] {{1, 2}};
    Object[] vectors = first ? new int[][] {{1}} : new long[][] {{2}};
    if (floats != null) {
      floats[0][0] = floats[0][1];
      floats[0][1] = 0;
    }
    if (doubles != null) {
      doubles[0] = doubles[1];
      doubles[1] = 0;
    }
    rows[0][0] = rows[0][1];
    show("copied", Arrays.deepToString(new Object[] {floats, doubles, rows, vectors[0]}));
  }
}
