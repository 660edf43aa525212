package org.example.ledger;

import android.content.ContentValues;
import android.content.Context;
import android.database.Cursor;
import android.database.sqlite.SQLiteDatabase;
import android.database.sqlite.SQLiteOpenHelper;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

/** The expenses, in SQLite. */
final class ExpenseStore extends SQLiteOpenHelper {
  private static final String TABLE = "expenses";
  private static final String SELECT = "SELECT id, title, cents, category, day FROM " + TABLE;
  private static ExpenseStore instance;

  private ExpenseStore(Context context) {
    super(context, "ledger.db", null, 1);
  }

  static synchronized ExpenseStore of(Context context) {
    if (instance == null) {
      instance = new ExpenseStore(context.getApplicationContext());
    }
    return instance;
  }

  @Override
  public void onCreate(SQLiteDatabase database) {
    database.execSQL(
        "CREATE TABLE "
            + TABLE
            + " (id INTEGER PRIMARY KEY, title TEXT, cents INTEGER, category TEXT, day INTEGER)");
  }

  @Override
  public void onUpgrade(SQLiteDatabase database, int from, int to) {
    throw new IllegalStateException("the ledger has only one version");
  }

  void add(String title, long cents, Category category, LocalDate date) {
    ContentValues row = new ContentValues();
    row.put("title", title);
    row.put("cents", cents);
    row.put("category", category.name());
    row.put("day", date.toEpochDay());
    getWritableDatabase().insertOrThrow(TABLE, null, row);
  }

  /** The newest comes first. */
  List<Expense> all() {
    List<Expense> expenses = new ArrayList<>();
    try (Cursor rows =
        getReadableDatabase().rawQuery(SELECT + " ORDER BY day DESC, id DESC", null)) {
      while (rows.moveToNext()) {
        expenses.add(read(rows));
      }
    }
    return expenses;
  }

  Expense find(String id) {
    try (Cursor rows =
        getReadableDatabase().rawQuery(SELECT + " WHERE id = ?", new String[] {id})) {
      // Planted bug: a link may name an expense that does not exist.
      rows.moveToFirst();
      return read(rows);
    }
  }

  void delete(Expense expense) {
    getWritableDatabase().delete(TABLE, "id = ?", new String[] {Long.toString(expense.id())});
  }

  void deleteAll() {
    getWritableDatabase().delete(TABLE, null, null);
  }

  private static Expense read(Cursor row) {
    return new Expense(
        row.getLong(0),
        row.getString(1),
        row.getLong(2),
        Category.valueOf(row.getString(3)),
        LocalDate.ofEpochDay(row.getLong(4)));
  }
}
