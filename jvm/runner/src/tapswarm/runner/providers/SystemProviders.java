package tapswarm.runner.providers;

import android.Manifest.permission;
import android.app.ActivityThread;
import android.app.ContentProviderHolder;
import android.content.ContentProvider;
import android.content.pm.ProviderInfo;
import android.provider.ContactsContract;
import android.provider.MediaStore;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import tapswarm.runner.system.OtherApps;

/** The providers of other apps, by authority. Their code runs on the thread that calls them. */
public final class SystemProviders {
  /** Either permission lets an app open the provider, and null ones are not needed. */
  private record Entry(Supplier<ContentProvider> maker, String read, String write) {}

  private static final Entry OPEN_AND_EMPTY = new Entry(TableProvider::new, null, null);
  private static final Entry MESSAGES = new Entry(TableProvider::new, permission.READ_SMS, null);
  private static final Map<String, Entry> BY_AUTHORITY =
      Map.ofEntries(
          Map.entry(
              ContactsContract.AUTHORITY,
              new Entry(
                  ContactsProvider::new, permission.READ_CONTACTS, permission.WRITE_CONTACTS)),
          Map.entry(MediaStore.AUTHORITY, new Entry(MediaProvider::new, null, null)),
          Map.entry(DocumentsProvider.AUTHORITY, new Entry(DocumentsProvider::new, null, null)),
          Map.entry(
              "call_log",
              new Entry(TableProvider::new, permission.READ_CALL_LOG, permission.WRITE_CALL_LOG)),
          Map.entry(
              "com.android.calendar",
              new Entry(TableProvider::new, permission.READ_CALENDAR, permission.WRITE_CALENDAR)),
          Map.entry(
              "contacts",
              new Entry(TableProvider::new, permission.READ_CONTACTS, permission.WRITE_CONTACTS)),
          Map.entry("downloads", OPEN_AND_EMPTY),
          Map.entry("mms", MESSAGES),
          Map.entry("mms-sms", MESSAGES),
          Map.entry("settings", OPEN_AND_EMPTY),
          Map.entry("sms", MESSAGES),
          Map.entry("telephony", OPEN_AND_EMPTY),
          Map.entry("user_dictionary", OPEN_AND_EMPTY));

  private boolean hasPickedContact;

  /** Null if no other app has that authority. */
  public static ProviderInfo describe(String authority) {
    Entry entry = BY_AUTHORITY.get(authority);
    if (entry == null) {
      return null;
    }
    ProviderInfo info = new ProviderInfo();
    info.authority = authority;
    info.packageName = "com.android.providers";
    info.name = info.packageName + "." + authority;
    info.exported = true;
    info.applicationInfo = OtherApps.applicationInfo(info.packageName);
    return info;
  }

  /** The app may read a contact that the user picked, without the permission. */
  public void grantPickedContact() {
    hasPickedContact = true;
  }

  public void forgetProcess() {
    hasPickedContact = false;
  }

  /** Null if no other app has that authority. The app's process keeps what it has opened. */
  public ContentProviderHolder open(String authority, Predicate<String> isGranted) {
    Entry entry = BY_AUTHORITY.get(authority);
    if (entry == null) {
      return null;
    }
    boolean isPicked = hasPickedContact && authority.equals(ContactsContract.AUTHORITY);
    if (entry.read != null
        && !isPicked
        && !isGranted.test(entry.read)
        && !isGranted.test(entry.write)) {
      throw new SecurityException(
          "Permission Denial: opening provider " + authority + " requires " + entry.read);
    }
    ContentProviderHolder holder = new ContentProviderHolder(describe(authority));
    ContentProvider provider = entry.maker.get();
    provider.attachInfo(ActivityThread.currentActivityThread().getSystemContext(), holder.info);
    holder.provider = provider.getIContentProvider();
    holder.noReleaseNeeded = true;
    return holder;
  }
}
