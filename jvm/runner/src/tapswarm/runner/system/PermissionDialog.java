package tapswarm.runner.system;

import android.app.Activity;
import android.content.Intent;
import android.content.pm.PackageManager;
import java.util.Arrays;
import java.util.List;

/** Android's dialog for runtime permissions, with the ids that a phone's has. */
final class PermissionDialog extends StandIn {
  private static final String ID = "com.android.permissioncontroller:id/permission_";
  private static final Button ALLOW = new Button(ID + "allow_button", "Allow");
  private static final Button DENY = new Button(ID + "deny_button", "Don’t allow");

  private final String[] requested;
  private final Permissions permissions;

  PermissionDialog(Intent request, Permissions permissions) {
    super("Give the app the permissions that it asks for?");
    String[] names = request.getStringArrayExtra(PackageManager.EXTRA_REQUEST_PERMISSIONS_NAMES);
    requested = names == null ? new String[0] : names;
    this.permissions = permissions;
  }

  @Override
  public boolean isDialog() {
    return true;
  }

  @Override
  public List<Button> buttons() {
    return List.of(ALLOW, DENY);
  }

  @Override
  boolean answerUnasked(ActivityRecord self) {
    if (Arrays.stream(requested).anyMatch(permissions::wouldAsk)) {
      return false;
    }
    close(self);
    return true;
  }

  @Override
  void press(ActivityRecord self, Button button) {
    Arrays.stream(requested)
        .filter(permissions::wouldAsk)
        .forEach(name -> permissions.answer(name, button.equals(ALLOW)));
    close(self);
  }

  @Override
  void pressBack(ActivityRecord self) {
    close(self);
  }

  private void close(ActivityRecord self) {
    int[] results = Arrays.stream(requested).mapToInt(permissions::check).toArray();
    self.finish(
        Activity.RESULT_OK,
        new Intent(PackageManager.ACTION_REQUEST_PERMISSIONS)
            .putExtra(PackageManager.EXTRA_REQUEST_PERMISSIONS_NAMES, requested)
            .putExtra(PackageManager.EXTRA_REQUEST_PERMISSIONS_RESULTS, results));
  }
}
