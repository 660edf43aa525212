package tapswarm.runner.shadows;

import android.database.sqlite.SQLiteBlobTooBigException;
import android.database.sqlite.SQLiteRawStatement;
import java.lang.invoke.MethodHandle;

/** Steps through a query's result, and copies as many rows as fit into a cursor's window. */
final class WindowFiller {
  private static final int SQLITE_ROW = 100;
  private static final int SQLITE_INTEGER = 1;
  private static final int SQLITE_FLOAT = 2;
  private static final int SQLITE_TEXT = 3;
  private static final int SQLITE_BLOB = 4;

  private static final MethodHandle STEP = find("nativeStep");
  private static final MethodHandle RESET = find("nativeReset");
  private static final MethodHandle COLUMN_COUNT = find("nativeColumnCount");
  private static final MethodHandle TYPE = find("nativeColumnType");
  private static final MethodHandle LONG = find("nativeColumnLong");
  private static final MethodHandle DOUBLE = find("nativeColumnDouble");
  private static final MethodHandle TEXT = find("nativeColumnText");
  private static final MethodHandle BLOB = find("nativeColumnBlob");

  private WindowFiller() {}

  private static MethodHandle find(String name) {
    return NativeBindings.find(SQLiteRawStatement.class, name);
  }

  /** Gives the window's first row in the high half, and the rows counted in the low half. */
  static long fill(
      long statement,
      ShadowCursorWindow.Rows window,
      int wantedStart,
      int required,
      boolean countsAll)
      throws Throwable {
    int start = wantedStart;
    int counted = 0;
    boolean isFull = false;
    window.clear();
    while ((!isFull || countsAll) && (int) STEP.invokeExact(statement, true) == SQLITE_ROW) {
      if (counted++ < start || isFull) {
        continue;
      }
      Object[] row = read(statement);
      isFull = !window.add(row);
      if (isFull && window.count() > 0 && counted <= required + 1) {
        // The row that is needed has not come yet, so the window starts again from here.
        start = counted - 1;
        window.clear();
        isFull = !window.add(row);
      }
    }
    RESET.invokeExact(statement, false);
    if (isFull && window.count() == 0) {
      throw new SQLiteBlobTooBigException(
          "Row too big to fit into CursorWindow requiredPos="
              + required
              + ", totalRows="
              + counted);
    }
    return (long) start << Integer.SIZE | counted;
  }

  private static Object[] read(long statement) throws Throwable {
    Object[] row = new Object[(int) COLUMN_COUNT.invokeExact(statement)];
    for (int column = 0; column < row.length; column++) {
      row[column] =
          switch ((int) TYPE.invokeExact(statement, column)) {
            case SQLITE_INTEGER -> Long.valueOf((long) LONG.invokeExact(statement, column));
            case SQLITE_FLOAT -> Double.valueOf((double) DOUBLE.invokeExact(statement, column));
            case SQLITE_TEXT -> (String) TEXT.invokeExact(statement, column);
            case SQLITE_BLOB ->
                (byte[]) BLOB.invokeExact(statement, column) instanceof byte[] blob
                    ? blob
                    : new byte[0];
            default -> null;
          };
    }
    return row;
  }
}
