package org.example.shop.topics;

import android.content.ContentProvider;
import android.content.ContentUris;
import android.content.ContentValues;
import android.content.Context;
import android.database.Cursor;
import android.database.sqlite.SQLiteDatabase;
import android.net.Uri;

/** One table of SQLite behind a content URI. */
public final class NoteProvider extends ContentProvider {
  static final Uri NOTES = Uri.parse("content://org.example.shop.notes/notes");
  static final String TEXT = "text";
  private static final String TABLE = "notes";

  private SQLiteDatabase database;

  @Override
  public boolean onCreate() {
    Results.event(this, "onCreate");
    return true;
  }

  private synchronized SQLiteDatabase database() {
    if (database == null) {
      database = getContext().openOrCreateDatabase("notes.db", Context.MODE_PRIVATE, null);
      database.execSQL("CREATE TABLE IF NOT EXISTS notes (_id INTEGER PRIMARY KEY, text TEXT)");
    }
    return database;
  }

  @Override
  public Cursor query(Uri uri, String[] columns, String where, String[] arguments, String order) {
    return database().query(TABLE, columns, where, arguments, null, null, order);
  }

  @Override
  public Uri insert(Uri uri, ContentValues values) {
    return ContentUris.withAppendedId(
        NOTES, announced(database().insertOrThrow(TABLE, null, values)));
  }

  @Override
  public int update(Uri uri, ContentValues values, String where, String[] arguments) {
    return announced(database().update(TABLE, values, where, arguments));
  }

  @Override
  public int delete(Uri uri, String where, String[] arguments) {
    return announced(database().delete(TABLE, where, arguments));
  }

  @Override
  public String getType(Uri uri) {
    return "vnd.android.cursor.dir/vnd.example.note";
  }

  private <T> T announced(T outcome) {
    getContext().getContentResolver().notifyChange(NOTES, null);
    return outcome;
  }
}
