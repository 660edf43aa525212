package tapswarm.runner.shadows;

import android.database.sqlite.SQLiteConnection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import org.robolectric.annotation.Filter;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.util.ReflectionHelpers;
import org.robolectric.util.ReflectionHelpers.ClassParameter;
import tapswarm.boot.PhonePaths;

@Implements(value = SQLiteConnection.class, callNativeMethodsByDefault = true)
public final class ShadowSQLiteConnection {
  private static final Set<SQLiteConnection> OPENED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  @RealObject private SQLiteConnection connection;

  @Implementation
  public static long nativeOpen(
      String path,
      int flags,
      String label,
      boolean traces,
      boolean profiles,
      int slotSize,
      int slotCount) {
    return ReflectionHelpers.callStaticMethod(
        SQLiteConnection.class,
        Shadow.directNativeMethodName(SQLiteConnection.class.getName(), "nativeOpen"),
        ClassParameter.from(String.class, PhonePaths.onHost(path)),
        ClassParameter.from(int.class, flags),
        ClassParameter.from(String.class, label),
        ClassParameter.from(boolean.class, traces),
        ClassParameter.from(boolean.class, profiles),
        ClassParameter.from(int.class, slotSize),
        ClassParameter.from(int.class, slotCount));
  }

  @Filter
  public void open() {
    OPENED.add(connection);
  }

  /** Rolls back and unlocks, as the death of a process does. False if one would not close. */
  public static boolean closeAll() {
    List<SQLiteConnection> connections;
    synchronized (OPENED) {
      connections = List.copyOf(OPENED);
      OPENED.clear();
    }
    try {
      connections.forEach(opened -> ReflectionHelpers.callInstanceMethod(opened, "close"));
      return true;
    } catch (RuntimeException busy) {
      return false;
    }
  }
}
