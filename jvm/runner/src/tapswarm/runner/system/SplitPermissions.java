package tapswarm.runner.system;

import android.content.pm.permission.SplitPermissionInfoParcelable;
import android.os.Build.VERSION_CODES;
import android.permission.IPermissionManager;
import java.util.List;
import java.util.stream.Stream;

/** The permissions that Android adds for an app that was written before they were split off. */
class SplitPermissions extends IPermissionManager.Default {
  static final String PREFIX = "android.permission.";

  @Override
  public List<SplitPermissionInfoParcelable> getSplitPermissions() {
    return List.of(
        split(Integer.MAX_VALUE, "ACCESS_FINE_LOCATION", "ACCESS_COARSE_LOCATION"),
        split(Integer.MAX_VALUE, "WRITE_EXTERNAL_STORAGE", "READ_EXTERNAL_STORAGE"),
        split(VERSION_CODES.JELLY_BEAN, "READ_CONTACTS", "READ_CALL_LOG"),
        split(VERSION_CODES.JELLY_BEAN, "WRITE_CONTACTS", "WRITE_CALL_LOG"),
        split(VERSION_CODES.Q, "ACCESS_COARSE_LOCATION", "ACCESS_BACKGROUND_LOCATION"),
        split(VERSION_CODES.S, "BLUETOOTH", "BLUETOOTH_CONNECT", "BLUETOOTH_SCAN"),
        split(
            VERSION_CODES.TIRAMISU,
            "READ_EXTERNAL_STORAGE",
            "READ_MEDIA_AUDIO",
            "READ_MEDIA_IMAGES",
            "READ_MEDIA_VIDEO"));
  }

  private static SplitPermissionInfoParcelable split(int sinceSdk, String old, String... added) {
    return new SplitPermissionInfoParcelable(
        PREFIX + old, Stream.of(added).map(PREFIX::concat).toList(), sinceSdk);
  }
}
