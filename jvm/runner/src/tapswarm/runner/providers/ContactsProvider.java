package tapswarm.runner.providers;

import android.content.ContentUris;
import android.content.ContentValues;
import android.net.Uri;
import android.provider.ContactsContract.CommonDataKinds.Email;
import android.provider.ContactsContract.CommonDataKinds.Event;
import android.provider.ContactsContract.CommonDataKinds.Phone;
import android.provider.ContactsContract.CommonDataKinds.StructuredName;
import android.provider.ContactsContract.CommonDataKinds.StructuredPostal;
import android.provider.ContactsContract.Contacts;
import android.provider.ContactsContract.Data;
import android.provider.ContactsContract.RawContacts;
import java.util.List;
import java.util.Locale;

/** Three contacts, each with a name, a number, an address for mail and a birthday. */
public final class ContactsProvider extends TableProvider {
  private static final List<String> NAMES = List.of("One", "Two", "Three");

  /** Of the first contact's rows of data, in the order in which they are added. */
  private static final int PHONE_ROW = 2;

  private static final int EMAIL_ROW = 3;

  /** What a picker gives for a request that mentions {@code subject}. */
  public static Uri sample(String subject) {
    if (subject.contains("phone") || subject.contains("email")) {
      return ContentUris.withAppendedId(
          Data.CONTENT_URI, subject.contains("phone") ? PHONE_ROW : EMAIL_ROW);
    }
    return Contacts.getLookupUri(1, "sample1");
  }

  @Override
  void addSamples() {
    createTable("contacts", List.of(Contacts.class));
    createTable("raw_contacts", List.of(RawContacts.class));
    createTable("data", List.of(Data.class));
    for (int id = 1; id <= NAMES.size(); id++) {
      String name = "Sample " + NAMES.get(id - 1);
      ContentValues contact = new ContentValues();
      contact.put(Contacts.DISPLAY_NAME, name);
      contact.put(Contacts.SORT_KEY_PRIMARY, name);
      contact.put(Contacts.LOOKUP_KEY, "sample" + id);
      contact.put(Contacts.HAS_PHONE_NUMBER, 1);
      contact.put(Contacts.IN_VISIBLE_GROUP, 1);
      contact.put(Contacts.STARRED, 0);
      contact.put(RawContacts.DELETED, 0);
      contact.put(Data.CONTACT_ID, id);
      insert("contacts", contact);
      insert("raw_contacts", contact);
      contact.put(Data.RAW_CONTACT_ID, id);
      addData(contact, StructuredName.CONTENT_ITEM_TYPE, name, "Sample");
      addData(contact, Phone.CONTENT_ITEM_TYPE, "+1 202 555 010" + id, Phone.TYPE_MOBILE);
      addData(
          contact,
          Email.CONTENT_ITEM_TYPE,
          name.toLowerCase(Locale.ROOT).replace(' ', '.') + "@example.com",
          Email.TYPE_HOME);
      addData(
          contact,
          Event.CONTENT_ITEM_TYPE,
          "199" + id + "-0" + 3 * id + "-15",
          Event.TYPE_BIRTHDAY);
    }
  }

  private void addData(ContentValues contact, String kind, String value, Object detail) {
    ContentValues row = new ContentValues(contact);
    row.put(Data.MIMETYPE, kind);
    row.put(Data.DATA1, value);
    row.put(Data.DATA2, detail.toString());
    insert("data", row);
  }

  @Override
  Rows rowsOf(List<String> path) {
    String first = path.isEmpty() ? "" : path.getFirst();
    String second = path.size() > 1 ? path.get(1) : "";
    if (first.equals("contacts") && second.equals("lookup") && path.size() == 3) {
      return new Rows(
          "contacts", "lookup = " + android.database.DatabaseUtils.sqlEscapeString(path.get(2)));
    }
    if (first.endsWith("contacts") && second.matches("\\d{1,18}")) {
      Rows data = new Rows("data", "contact_id = " + second);
      return path.contains("photo") ? data.and("0") : data;
    }
    if (first.equals("data")) {
      return switch (second) {
        case "phones", "callables" -> ofKind(Phone.CONTENT_ITEM_TYPE);
        case "emails" -> ofKind(Email.CONTENT_ITEM_TYPE);
        case "postals" -> ofKind(StructuredPostal.CONTENT_ITEM_TYPE);
        default -> new Rows("data", null);
      };
    }
    // The rest of the path is a search or a view, and every row matches it.
    return new Rows(first, null);
  }

  private static Rows ofKind(String mimeType) {
    return new Rows("data", "mimetype = '" + mimeType + "'");
  }

  @Override
  public String getType(Uri uri) {
    if (uri.toString().startsWith(Phone.CONTENT_URI.toString())) {
      return Phone.CONTENT_TYPE;
    }
    if (uri.toString().startsWith(Email.CONTENT_URI.toString())) {
      return Email.CONTENT_TYPE;
    }
    return uri.getPathSegments().size() > 1 ? Contacts.CONTENT_ITEM_TYPE : Contacts.CONTENT_TYPE;
  }
}
