package programs;

/** Files and lines in stack traces. Those of a shrunk build are compared after R8's retrace. */
public final class Traces {
  private Traces() {}

  static void run() {
    for (int fault = Main.zero; fault < 4; fault++) {
      try {
        outer(fault);
      } catch (RuntimeException expected) {
        print(expected);
      }
    }
  }

  /** In Android's form, which shows a line even where the file is unknown. */
  public static void print(Throwable thrown) {
    System.out.println(thrown.getClass().getName());
    for (StackTraceElement frame : thrown.getStackTrace()) {
      String file = frame.getFileName() == null ? "Unknown Source" : frame.getFileName();
      String method = frame.getClassName() + "." + frame.getMethodName();
      String line = frame.getLineNumber() < 0 ? "" : ":" + frame.getLineNumber();
      System.out.println("\tat " + method + "(" + file + line + ")");
    }
  }

  private static void outer(int fault) {
    int[] values = new int[Main.zero + 2];
    try {
      values[0] = inner(fault);
      values[fault] = inner(fault + 1);
    } finally {
      Main.zero = values[1] / (fault - 3);
    }
  }

  private static int inner(int fault) {
    if (fault == 1) {
      throw new IllegalStateException();
    }
    return Main.zero;
  }
}
