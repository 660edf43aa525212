package tapswarm.runner.system;

import android.accounts.Account;
import android.content.ComponentName;
import android.content.IContentService;
import android.content.PeriodicSync;
import android.content.SyncAdapterType;
import android.content.SyncInfo;
import android.database.IContentObserver;
import android.net.Uri;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/** Tells content observers of changes. No account is ever synced. */
final class ContentService extends IContentService.Default {
  private record Registration(Uri uri, boolean withDescendants, IContentObserver observer) {
    boolean wants(Uri changed) {
      return Objects.equals(uri.getAuthority(), changed.getAuthority())
          && (startsWith(uri, changed) || withDescendants && startsWith(changed, uri));
    }

    private static boolean startsWith(Uri whole, Uri start) {
      return Collections.indexOfSubList(whole.getPathSegments(), start.getPathSegments()) == 0;
    }
  }

  private final SystemServer system;
  private final List<Registration> registrations = new ArrayList<>();

  ContentService(SystemServer system) {
    this.system = system;
  }

  void forgetProcess() {
    registrations.clear();
  }

  @Override
  public void registerContentObserver(
      Uri uri, boolean withDescendants, IContentObserver observer, int user, int targetSdk) {
    registrations.add(new Registration(uri, withDescendants, observer));
  }

  @Override
  public void unregisterContentObserver(IContentObserver observer) {
    registrations.removeIf(registration -> registration.observer == observer);
  }

  @Override
  public void notifyChange(
      Uri[] uris,
      IContentObserver source,
      boolean tellsSource,
      int flags,
      int user,
      int targetSdk,
      String packageName) {
    for (Registration registration : registrations) {
      boolean isSource = registration.observer == source;
      Uri[] wanted = Arrays.stream(uris).filter(registration::wants).toArray(Uri[]::new);
      if (wanted.length > 0 && (!isSource || tellsSource)) {
        system.later(() -> registration.observer.onChangeEtc(isSource, wanted, flags, 0));
      }
    }
  }

  @Override
  public List<PeriodicSync> getPeriodicSyncs(Account account, String provider, ComponentName name) {
    return new ArrayList<>();
  }

  @Override
  public List<SyncInfo> getCurrentSyncs() {
    return new ArrayList<>();
  }

  @Override
  public SyncAdapterType[] getSyncAdapterTypes() {
    return new SyncAdapterType[0];
  }
}
