package org.example.shop.topics;

import android.database.Cursor;
import android.database.sqlite.SQLiteDatabase;
import android.security.keystore.KeyGenParameterSpec;
import android.security.keystore.KeyProperties;
import android.util.Xml;
import java.io.File;
import java.security.KeyStore;
import java.text.SimpleDateFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import javax.crypto.KeyGenerator;
import org.xml.sax.Attributes;
import org.xml.sax.helpers.DefaultHandler;

/** Parts of the class library in which a JDK differs from Android. */
public final class Library extends Topic {
  @Override
  void addButtons() {
    query("Regex", () -> "é字1".matches("(?#note)\\w\\p{Han}[[:digit:]]"));
    query("Dates", Library::weekdayOfParsedTime);
    query("Remove last", Library::removeLastWhileIterating);
    query("Sax", Library::localNames);
    query("Pool", () -> CompletableFuture.supplyAsync(Library::slowAnswer).get());
    query("Big row", Library::readBigRow);
    query("Attach", this::attachDatabase);
    query("Key store", Library::makeKeyOnce);
    query("Fonts", () -> new File("/system/fonts/Roboto-Regular.ttf").exists());
  }

  private static String weekdayOfParsedTime() throws Exception {
    Date time =
        new SimpleDateFormat("yyyy-MM-dd'T'HH:mmZ", Locale.US).parse("2020-01-02T13:00+01:00");
    return new SimpleDateFormat("cccc", Locale.US).format(time);
  }

  private static List<String> removeLastWhileIterating() {
    List<String> letters = new ArrayList<>(Arrays.asList("a", "b", "c"));
    for (String letter : letters) {
      if (letter.equals("c")) {
        letters.remove(letter);
      }
    }
    return letters;
  }

  private static List<String> localNames() throws Exception {
    List<String> names = new ArrayList<>();
    Xml.parse(
        "<feed xmlns:x='urn:x'><x:item/></feed>",
        new DefaultHandler() {
          @Override
          public void startElement(String uri, String name, String qualified, Attributes unused) {
            names.add(name);
          }
        });
    return names;
  }

  private static int slowAnswer() {
    sleep(1000);
    return 42;
  }

  private static String readBigRow() {
    try (SQLiteDatabase database = SQLiteDatabase.create(null);
        Cursor row = database.rawQuery("SELECT zeroblob(500000), 2.5, '7 up'", null)) {
      row.moveToFirst();
      return row.getBlob(0).length + " " + row.getString(1) + " " + row.getInt(2);
    }
  }

  private boolean attachDatabase() {
    File other = new File(getFilesDir(), "attached.db");
    try (SQLiteDatabase database = SQLiteDatabase.create(null)) {
      database.execSQL("ATTACH DATABASE '" + other + "' AS other");
      database.execSQL("CREATE TABLE other.notes (text)");
    }
    return other.length() > 0;
  }

  private static String makeKeyOnce() throws Exception {
    KeyStore keys = KeyStore.getInstance("AndroidKeyStore");
    keys.load(null);
    if (keys.containsAlias("probe")) {
      return "kept " + keys.getKey("probe", null).getAlgorithm();
    }
    KeyGenerator generator = KeyGenerator.getInstance("AES", "AndroidKeyStore");
    generator.init(new KeyGenParameterSpec.Builder("probe", KeyProperties.PURPOSE_ENCRYPT).build());
    return "made " + generator.generateKey().getAlgorithm();
  }
}
