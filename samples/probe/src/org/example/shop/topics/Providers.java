package org.example.shop.topics;

import android.content.ContentResolver;
import android.content.ContentValues;
import android.content.Context;
import android.database.ContentObserver;
import android.database.Cursor;
import android.graphics.Bitmap;
import android.graphics.BitmapFactory;
import android.net.Uri;
import android.os.Handler;
import android.os.Looper;
import android.provider.BaseColumns;
import android.provider.ContactsContract.CommonDataKinds.Phone;
import android.provider.ContactsContract.Contacts;
import android.provider.MediaStore;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** The app's own provider, and the phone's contacts and media. */
public final class Providers extends Topic {
  private final ContentObserver observer =
      new ContentObserver(new Handler(Looper.getMainLooper())) {
        @Override
        public void onChange(boolean selfChange) {
          Results.count("changes");
        }
      };

  @Override
  void addButtons() {
    ContentResolver resolver = getContentResolver();
    resolver.registerContentObserver(NoteProvider.NOTES, true, observer);
    ContentValues note = new ContentValues();
    note.put(NoteProvider.TEXT, "milk");
    query("Insert note", () -> resolver.insert(NoteProvider.NOTES, note));
    query("Delete notes", () -> resolver.delete(NoteProvider.NOTES, null, null));
    query("Notes", () -> column(this, NoteProvider.NOTES, NoteProvider.TEXT));
    query("Contacts", () -> column(this, Contacts.CONTENT_URI, Contacts.DISPLAY_NAME));
    query("Phone numbers", () -> column(this, Phone.CONTENT_URI, Phone.NUMBER));
    query("Images", () -> mediaNames(MediaStore.Images.Media.EXTERNAL_CONTENT_URI));
    query("Audio", () -> mediaNames(MediaStore.Audio.Media.EXTERNAL_CONTENT_URI));
    query("Videos", () -> mediaNames(MediaStore.Video.Media.EXTERNAL_CONTENT_URI));
    query("First image", this::firstImageSize);
  }

  private List<String> mediaNames(Uri collection) {
    return column(this, collection, MediaStore.MediaColumns.DISPLAY_NAME);
  }

  private String firstImageSize() throws IOException {
    Uri images = MediaStore.Images.Media.EXTERNAL_CONTENT_URI;
    return imageSize(
        this, Uri.withAppendedPath(images, column(this, images, BaseColumns._ID).get(0)));
  }

  static String imageSize(Context context, Uri image) throws IOException {
    try (InputStream content = context.getContentResolver().openInputStream(image)) {
      Bitmap bitmap = BitmapFactory.decodeStream(content);
      return bitmap.getWidth() + "x" + bitmap.getHeight();
    }
  }

  static List<String> column(Context context, Uri table, String name) {
    List<String> values = new ArrayList<>();
    try (Cursor rows =
        context.getContentResolver().query(table, new String[] {name}, null, null, null)) {
      while (rows.moveToNext()) {
        values.add(rows.getString(rows.getColumnIndexOrThrow(name)));
      }
    }
    return values;
  }

  @Override
  protected void onDestroy() {
    getContentResolver().unregisterContentObserver(observer);
    super.onDestroy();
  }
}
