package tapswarm.runner.system;

import android.content.AttributionSourceState;
import android.content.pm.PackageManager;
import android.content.pm.PermissionInfo;
import android.os.Binder;
import android.os.Build;
import android.os.IBinder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which permissions the app holds. The user's answers are kept in a file, as the app's data is. */
final class Permissions extends SplitPermissions {
  private static final String RUNTIME_NAMES =
      """
      ACCEPT_HANDOVER ACCESS_BACKGROUND_LOCATION ACCESS_COARSE_LOCATION ACCESS_FINE_LOCATION
      ACCESS_MEDIA_LOCATION ACTIVITY_RECOGNITION ANSWER_PHONE_CALLS BLUETOOTH_ADVERTISE
      BLUETOOTH_CONNECT BLUETOOTH_SCAN BODY_SENSORS BODY_SENSORS_BACKGROUND CALL_PHONE CAMERA
      GET_ACCOUNTS NEARBY_WIFI_DEVICES POST_NOTIFICATIONS PROCESS_OUTGOING_CALLS READ_CALENDAR
      READ_CALL_LOG READ_CONTACTS READ_EXTERNAL_STORAGE READ_MEDIA_AUDIO READ_MEDIA_IMAGES
      READ_MEDIA_VIDEO READ_MEDIA_VISUAL_USER_SELECTED READ_PHONE_NUMBERS READ_PHONE_STATE
      READ_SMS RECEIVE_MMS RECEIVE_SMS RECEIVE_WAP_PUSH RECORD_AUDIO SEND_SMS USE_SIP
      UWB_RANGING WRITE_CALENDAR WRITE_CALL_LOG WRITE_CONTACTS WRITE_EXTERNAL_STORAGE
      """;
  private static final Set<String> ASKED_AT_RUN_TIME =
      Stream.of(RUNTIME_NAMES.strip().split("\\s+"))
          .map(PREFIX::concat)
          .collect(Collectors.toSet());

  private final InstalledApp app;
  private final boolean grantsAll;
  private final Path answersFile;

  /** Lines of {@code +name} for a grant and {@code -name} for a refusal. */
  private List<String> answers;

  Permissions(InstalledApp app, boolean grantsAll, Path answersFile) {
    this.app = app;
    this.grantsAll = grantsAll;
    this.answersFile = answersFile;
    reload();
  }

  void reload() {
    try {
      answers = Files.readAllLines(answersFile);
    } catch (IOException neverAsked) {
      answers = List.of();
    }
  }

  private boolean isRequested(String name) {
    return app.requestedPermissions().contains(name);
  }

  boolean isGranted(String name) {
    boolean needsNoAnswer =
        grantsAll || app.targetSdk() < Build.VERSION_CODES.M || !ASKED_AT_RUN_TIME.contains(name);
    return isRequested(name) && (needsNoAnswer || answers.contains("+" + name));
  }

  Set<String> granted() {
    return app.requestedPermissions().stream().filter(this::isGranted).collect(Collectors.toSet());
  }

  int check(String name) {
    return isGranted(name) ? PackageManager.PERMISSION_GRANTED : PackageManager.PERMISSION_DENIED;
  }

  /** Android stops asking after the second refusal. */
  boolean wouldAsk(String name) {
    return isRequested(name) && !isGranted(name) && refusals(name) < 2;
  }

  void answer(String name, boolean grants) {
    answers = Stream.concat(answers.stream(), Stream.of((grants ? "+" : "-") + name)).toList();
    try {
      Files.write(answersFile, answers);
    } catch (IOException unwritable) {
      throw new UncheckedIOException(unwritable);
    }
  }

  private long refusals(String name) {
    return answers.stream().filter(("-" + name)::equals).count();
  }

  @Override
  public int checkPermission(String packageName, String name, String device, int user) {
    return app.packageName().equals(packageName) ? check(name) : PackageManager.PERMISSION_DENIED;
  }

  @Override
  public int checkUidPermission(int uid, String name, int device) {
    return check(name);
  }

  @Override
  public boolean shouldShowRequestPermissionRationale(
      String packageName, String name, int device, int user) {
    return !isGranted(name) && refusals(name) == 1;
  }

  @Override
  @SuppressWarnings("deprecation") // The level has no setter.
  public PermissionInfo getPermissionInfo(String name, String packageName, int flags) {
    if (!name.startsWith(PREFIX)) {
      return app.declaredPermission(name);
    }
    PermissionInfo info = new PermissionInfo();
    info.name = name;
    info.packageName = "android";
    info.protectionLevel =
        ASKED_AT_RUN_TIME.contains(name) ? PermissionInfo.PROTECTION_DANGEROUS : 0;
    return info;
  }

  @Override
  public IBinder registerAttributionSource(AttributionSourceState source) {
    return new Binder();
  }
}
