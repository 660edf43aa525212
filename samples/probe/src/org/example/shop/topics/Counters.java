package org.example.shop.topics;

import android.content.SharedPreferences;
import android.database.DatabaseUtils;
import android.database.sqlite.SQLiteDatabase;
import java.io.IOException;
import java.io.OutputStream;

/** One count in four places. A launch resets only the static one, and clearing data resets all. */
public final class Counters extends Topic {
  private static final String COUNT = "count";
  private static int inStatic;

  @Override
  void addButtons() {
    button("Count", () -> add(1));
    add(0);
  }

  private void add(int amount) {
    inStatic += amount;
    Results.put("static", inStatic);
    Results.attempt("preferences", () -> addInPreferences(amount));
    Results.attempt("file", () -> addInFile(amount));
    Results.attempt("database", () -> addInDatabase(amount));
  }

  private int addInPreferences(int amount) {
    SharedPreferences preferences = getSharedPreferences("counters", MODE_PRIVATE);
    int count = preferences.getInt(COUNT, 0) + amount;
    preferences.edit().putInt(COUNT, count).commit();
    return count;
  }

  private long addInFile(int amount) throws IOException {
    try (OutputStream file = openFileOutput(COUNT, MODE_APPEND)) {
      file.write(new byte[amount]);
    }
    return getFileStreamPath(COUNT).length();
  }

  private long addInDatabase(int amount) {
    try (SQLiteDatabase database = openOrCreateDatabase("counters.db", MODE_PRIVATE, null)) {
      database.execSQL("CREATE TABLE IF NOT EXISTS additions (amount INTEGER)");
      database.execSQL("INSERT INTO additions VALUES (?)", new Object[] {amount});
      return DatabaseUtils.longForQuery(database, "SELECT sum(amount) FROM additions", null);
    }
  }
}
