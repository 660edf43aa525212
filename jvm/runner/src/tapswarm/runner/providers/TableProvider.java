package tapswarm.runner.providers;

import android.content.ContentUris;
import android.content.ContentValues;
import android.database.Cursor;
import android.database.sqlite.SQLiteDatabase;
import android.database.sqlite.SQLiteException;
import android.net.Uri;
import java.io.File;
import java.lang.reflect.Field;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.robolectric.util.ReflectionHelpers;

/**
 * A provider that keeps its rows in SQLite, and starts empty. A phone's providers have more tables
 * and columns than any contract lists, so one that an app asks for is made when it is first used.
 */
class TableProvider extends SystemProvider {
  /** The rows that a URI stands for. {@code condition} may be null. */
  record Rows(String table, String condition) {
    /** Apps count on the brackets, to close them and add a {@code GROUP BY}. */
    Rows and(String more) {
      if (more == null || more.isBlank()) {
        return this;
      }
      return new Rows(table, (condition == null ? "" : condition + " AND ") + "(" + more + ")");
    }
  }

  private static final Pattern MISSING_COLUMN =
      Pattern.compile("(?:no such column:|has no column named) ([\\w.]+)");
  private static final Pattern NUMERIC_COLUMN =
      Pattern.compile(
          "(.*_)?(id|size)|date_.*|is_.*|has_.*|in_.*|data2|media_type|starred|duration|width|height");
  private static final int MAX_ADDED_COLUMNS = 100;

  private SQLiteDatabase database;

  /** Called when the database is new. */
  void addSamples() {}

  /** The rows of the URI without a trailing id. By default each path has a table. */
  Rows rowsOf(List<String> path) {
    return new Rows(String.join("_", path), null);
  }

  /** Adds what the provider itself knows of a new row. */
  void complete(Uri uri, ContentValues values) {}

  private synchronized SQLiteDatabase database() {
    if (database == null) {
      File file =
          new File("/data/user/0/com.android.providers", getClass().getSimpleName() + ".db");
      file.getParentFile().mkdirs();
      boolean isNew = !file.exists();
      database = SQLiteDatabase.openOrCreateDatabase(file, null);
      if (isNew) {
        addSamples();
      }
    }
    return database;
  }

  private Rows rowsOf(Uri uri) {
    List<String> path = uri.getPathSegments();
    boolean endsInId = !path.isEmpty() && path.getLast().matches("-?\\d{1,18}");
    Rows rows = rowsOf(endsInId ? path.subList(0, path.size() - 1) : path);
    if (getClass() == TableProvider.class) {
      rows = new Rows(uri.getAuthority() + "_" + rows.table, rows.condition);
    }
    rows = new Rows("\"" + rows.table.replaceAll("\\W", "_") + "\"", rows.condition);
    createTable(rows.table, List.of());
    return endsInId ? rows.and("_id = " + path.getLast()) : rows;
  }

  /** Makes a table with every column that the contracts name. */
  void createTable(String table, Collection<Class<?>> contracts) {
    Set<String> columns = new TreeSet<>();
    for (Class<?> contract : contracts) {
      for (Field field : contract.getFields()) {
        if (field.getType() == String.class
            && ReflectionHelpers.getStaticField(field) instanceof String name
            && name.matches("[a-z_][a-z_0-9]*")) {
          columns.add(name);
        }
      }
    }
    columns.removeAll(Set.of("_id", "_count"));
    StringBuilder definition = new StringBuilder("_id INTEGER PRIMARY KEY");
    columns.forEach(column -> definition.append(", ").append(define(column)));
    database().execSQL("CREATE TABLE IF NOT EXISTS " + table + " (" + definition + ")");
  }

  private static String define(String column) {
    return "\"" + column + (NUMERIC_COLUMN.matcher(column).matches() ? "\" INTEGER" : "\" TEXT");
  }

  private <T> T addingColumns(String table, Supplier<T> statement) {
    for (int added = 0; ; added++) {
      try {
        return statement.get();
      } catch (SQLiteException failure) {
        Matcher missing = MISSING_COLUMN.matcher(String.valueOf(failure.getMessage()));
        if (!missing.find() || added == MAX_ADDED_COLUMNS) {
          throw failure;
        }
        if (missing.group(1).contains(".")) {
          throw new tapswarm.boot.Unsupported(
              "A system provider has no column " + missing.group(1));
        }
        database().execSQL("ALTER TABLE " + table + " ADD COLUMN " + define(missing.group(1)));
      }
    }
  }

  long insert(String table, ContentValues values) {
    return addingColumns(table, () -> database().insertOrThrow(table, "_id", values));
  }

  @Override
  public Cursor query(
      Uri uri, String[] columns, String selection, String[] arguments, String order) {
    Rows rows = rowsOf(uri).and(selection);
    String[] wanted = columns == null || columns.length == 0 ? null : columns;
    Cursor cursor =
        addingColumns(
            rows.table,
            () ->
                database().query(rows.table, wanted, rows.condition, arguments, null, null, order));
    cursor.setNotificationUri(getContext().getContentResolver(), uri);
    return cursor;
  }

  @Override
  public Uri insert(Uri uri, ContentValues given) {
    ContentValues values = given == null ? new ContentValues() : new ContentValues(given);
    complete(uri, values);
    return changed(uri, ContentUris.withAppendedId(uri, insert(rowsOf(uri).table, values)));
  }

  @Override
  public int update(Uri uri, ContentValues values, String selection, String[] arguments) {
    Rows rows = rowsOf(uri).and(selection);
    return changed(
        uri,
        addingColumns(
            rows.table, () -> database().update(rows.table, values, rows.condition, arguments)));
  }

  @Override
  public int delete(Uri uri, String selection, String[] arguments) {
    Rows rows = rowsOf(uri).and(selection);
    return changed(
        uri,
        addingColumns(rows.table, () -> database().delete(rows.table, rows.condition, arguments)));
  }

  private <T> T changed(Uri uri, T result) {
    getContext().getContentResolver().notifyChange(uri, null);
    return result;
  }

  /** The first row's value, or null. */
  String valueOf(Uri uri, String column) {
    try (Cursor row = query(uri, new String[] {column}, null, null, null)) {
      return row.moveToFirst() ? row.getString(0) : null;
    }
  }

  @Override
  public String getType(Uri uri) {
    return null;
  }
}
