package tapswarm.runner.shadows;

import android.database.sqlite.SQLiteConnection;
import java.lang.invoke.MethodHandle;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.robolectric.annotation.Filter;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.util.ReflectionHelpers;
import tapswarm.boot.PhonePaths;

@Implements(value = SQLiteConnection.class, callNativeMethodsByDefault = true)
public final class ShadowSQLiteConnection {
  private static final Set<SQLiteConnection> OPENED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private static final Pattern NAMES_FILE = Pattern.compile("(?i)\\s*(ATTACH|VACUUM)\\b");
  private static final Pattern QUOTED_PATH = Pattern.compile("(?<=['\"])/[^'\"]*");

  /** SQLite opens files itself, so it must be given the host's paths. */
  private static final class Natives {
    static final MethodHandle OPEN = NativeBindings.find(SQLiteConnection.class, "nativeOpen");
    static final MethodHandle PREPARE =
        NativeBindings.find(SQLiteConnection.class, "nativePrepareStatement");
    static final MethodHandle BIND_STRING =
        NativeBindings.find(SQLiteConnection.class, "nativeBindString");
  }

  private static volatile long statementWithFile;

  @RealObject private SQLiteConnection connection;

  @Implementation
  public static long nativeOpen(
      String path,
      int flags,
      String label,
      boolean traces,
      boolean profiles,
      int slotSize,
      int slotCount)
      throws Throwable {
    return (long)
        Natives.OPEN.invokeExact(
            PhonePaths.onHost(path), flags, label, traces, profiles, slotSize, slotCount);
  }

  @Implementation
  public static long nativePrepareStatement(long connection, String sql) throws Throwable {
    boolean namesFile = NAMES_FILE.matcher(sql).lookingAt();
    String onHost =
        namesFile
            ? QUOTED_PATH
                .matcher(sql)
                .replaceAll(path -> Matcher.quoteReplacement(PhonePaths.onHost(path.group())))
            : sql;
    long statement = (long) Natives.PREPARE.invokeExact(connection, onHost);
    if (namesFile) {
      statementWithFile = statement;
    } else if (statementWithFile == statement) {
      statementWithFile = 0;
    }
    return statement;
  }

  @Implementation
  public static void nativeBindString(long connection, long statement, int index, String value)
      throws Throwable {
    String onHost = statement == statementWithFile ? PhonePaths.onHost(value) : value;
    Natives.BIND_STRING.invokeExact(connection, statement, index, onHost);
  }

  @Implementation
  public static long nativeExecuteForCursorWindow(
      long connection, long statement, long window, int start, int required, boolean countsAll)
      throws Throwable {
    return WindowFiller.fill(
        statement, ShadowCursorWindow.rowsOf(window), start, required, countsAll);
  }

  @Filter
  public void open() {
    OPENED.add(connection);
  }

  /** Rolls back and unlocks, as the death of a process does. */
  public static void closeAll() {
    List<SQLiteConnection> connections;
    synchronized (OPENED) {
      connections = List.copyOf(OPENED);
      OPENED.clear();
    }
    connections.forEach(opened -> ReflectionHelpers.callInstanceMethod(opened, "close"));
  }
}
