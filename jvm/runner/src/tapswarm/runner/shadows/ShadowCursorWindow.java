package tapswarm.runner.shadows;

import android.database.CharArrayBuffer;
import android.database.Cursor;
import android.database.CursorWindow;
import android.database.sqlite.SQLiteException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;

/**
 * A cursor's window, with Android's conversions and errors. The native one needs a file in {@code
 * /tmp} once it holds 16 KB, and a confined phone cannot have that.
 */
@Implements(CursorWindow.class)
public final class ShadowCursorWindow {
  private static final Pattern LEADING_INTEGER = Pattern.compile("\\s*([-+]?[0-9]{1,18})");
  private static final Pattern LEADING_REAL =
      Pattern.compile("\\s*([-+]?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][-+]?[0-9]+)?)");
  private static final Map<Long, Rows> BY_HANDLE = new ConcurrentHashMap<>();
  private static final AtomicLong HANDLES = new AtomicLong();

  /** Each value is null, a long, a double, a string or bytes. */
  static final class Rows {
    private static final int BYTES_PER_VALUE = 16;

    private final List<Object[]> rows = new ArrayList<>();
    private final String name;
    private final long capacity;
    private long size;
    private int columns;

    private Rows(String name, long capacity) {
      this.name = name;
      this.capacity = capacity;
    }

    int count() {
      return rows.size();
    }

    void clear() {
      rows.clear();
      size = 0;
    }

    /** False if there is no room. */
    boolean add(Object[] row) {
      long needed = 0;
      for (Object value : row) {
        needed +=
            BYTES_PER_VALUE
                + (value instanceof String text
                    ? text.length()
                    : value instanceof byte[] blob ? blob.length : 0);
      }
      if (size + needed > capacity) {
        return false;
      }
      size += needed;
      return rows.add(row);
    }

    private boolean has(int row, int column) {
      return row >= 0 && row < rows.size() && column >= 0 && column < rows.get(row).length;
    }

    private Object get(int row, int column) {
      if (!has(row, column)) {
        throw new IllegalStateException(
            "Couldn't read row "
                + row
                + ", col "
                + column
                + " from CursorWindow.  Make sure the Cursor is initialized correctly before"
                + " accessing data from it.");
      }
      return rows.get(row)[column];
    }

    private boolean put(Object value, int row, int column) {
      if (has(row, column)) {
        rows.get(row)[column] = value;
      }
      return has(row, column);
    }
  }

  static Rows rowsOf(long handle) {
    return BY_HANDLE.get(handle);
  }

  @Implementation
  public static long nativeCreate(String name, int capacity) {
    long handle = HANDLES.incrementAndGet();
    BY_HANDLE.put(handle, new Rows(name, capacity));
    return handle;
  }

  @Implementation
  public static void nativeDispose(long handle) {
    BY_HANDLE.remove(handle);
  }

  @Implementation
  public static String nativeGetName(long handle) {
    return rowsOf(handle).name;
  }

  @Implementation
  public static void nativeClear(long handle) {
    rowsOf(handle).clear();
  }

  @Implementation
  public static int nativeGetNumRows(long handle) {
    return rowsOf(handle).count();
  }

  @Implementation
  public static boolean nativeSetNumColumns(long handle, int columns) {
    rowsOf(handle).columns = columns;
    return true;
  }

  @Implementation
  public static boolean nativeAllocRow(long handle) {
    return rowsOf(handle).add(new Object[rowsOf(handle).columns]);
  }

  @Implementation
  public static void nativeFreeLastRow(long handle) {
    if (rowsOf(handle).count() > 0) {
      rowsOf(handle).rows.removeLast();
    }
  }

  @Implementation
  public static int nativeGetType(long handle, int row, int column) {
    return switch (rowsOf(handle).has(row, column) ? rowsOf(handle).get(row, column) : null) {
      case null -> Cursor.FIELD_TYPE_NULL;
      case Long integer -> Cursor.FIELD_TYPE_INTEGER;
      case Double real -> Cursor.FIELD_TYPE_FLOAT;
      case String text -> Cursor.FIELD_TYPE_STRING;
      default -> Cursor.FIELD_TYPE_BLOB;
    };
  }

  @Implementation
  public static byte[] nativeGetBlob(long handle, int row, int column) {
    return switch (rowsOf(handle).get(row, column)) {
      case null -> null;
      case byte[] blob -> blob.clone();
      case String text -> (text + '\0').getBytes(StandardCharsets.UTF_8);
      default ->
          throw new SQLiteException("unknown error (code 0 SQLITE_OK): a number in nativeGetBlob");
    };
  }

  /** A real number has six digits, as C's {@code %g} gives it. */
  @Implementation
  public static String nativeGetString(long handle, int row, int column) {
    return switch (rowsOf(handle).get(row, column)) {
      case null -> null;
      case byte[] blob -> throw unconvertible("string");
      case Double real when Double.isFinite(real) ->
          new BigDecimal(real).round(new MathContext(6)).stripTrailingZeros().toPlainString();
      case Object value -> value.toString();
    };
  }

  @Implementation
  public static void nativeCopyStringToBuffer(
      long handle, int row, int column, CharArrayBuffer buffer) {
    String text = nativeGetString(handle, row, column);
    buffer.data = text == null ? new char[0] : text.toCharArray();
    buffer.sizeCopied = buffer.data.length;
  }

  @Implementation
  public static long nativeGetLong(long handle, int row, int column) {
    return switch (rowsOf(handle).get(row, column)) {
      case null -> 0;
      case Number number -> number.longValue();
      case String text -> Long.parseLong(leading(LEADING_INTEGER, text));
      default -> throw unconvertible("long");
    };
  }

  @Implementation
  public static double nativeGetDouble(long handle, int row, int column) {
    return switch (rowsOf(handle).get(row, column)) {
      case null -> 0;
      case Number number -> number.doubleValue();
      case String text -> Double.parseDouble(leading(LEADING_REAL, text));
      default -> throw unconvertible("double");
    };
  }

  private static String leading(Pattern number, String text) {
    Matcher start = number.matcher(text);
    return start.lookingAt() ? start.group(1) : "0";
  }

  private static SQLiteException unconvertible(String type) {
    return new SQLiteException(
        "unknown error (code 0 SQLITE_OK): Unable to convert BLOB to " + type);
  }

  @Implementation
  public static boolean nativePutBlob(long handle, byte[] value, int row, int column) {
    return rowsOf(handle).put(value.clone(), row, column);
  }

  @Implementation
  public static boolean nativePutString(long handle, String value, int row, int column) {
    return rowsOf(handle).put(value, row, column);
  }

  @Implementation
  public static boolean nativePutLong(long handle, long value, int row, int column) {
    return rowsOf(handle).put(value, row, column);
  }

  @Implementation
  public static boolean nativePutDouble(long handle, double value, int row, int column) {
    return rowsOf(handle).put(value, row, column);
  }

  @Implementation
  public static boolean nativePutNull(long handle, int row, int column) {
    return rowsOf(handle).put(null, row, column);
  }
}
