package tapswarm.runner.system;

import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.pm.PackageManager;
import java.util.List;

/** A screen of another app, which the phone draws itself: a line of text, and perhaps buttons. */
public class StandIn {
  /** {@code id} is the button's resource id, as in a dump. */
  public record Button(String id, String label) {}

  private final String text;

  StandIn(String text) {
    this.text = text;
  }

  static StandIn home() {
    return new StandIn(OtherApps.label(OtherApps.HOME));
  }

  static StandIn of(Intent intent, String type, ActivityInfo info, SystemServer system) {
    if (PackageManager.ACTION_REQUEST_PERMISSIONS.equals(intent.getAction())) {
      return new PermissionDialog(intent, system.permissions);
    }
    return Picker.of(intent, type, system).orElse(new StandIn(OtherApps.label(info.packageName)));
  }

  public String text() {
    return text;
  }

  public List<Button> buttons() {
    return List.of();
  }

  /** Whether the activity behind it stays visible. */
  public boolean isDialog() {
    return false;
  }

  /** Called while it is in front. False unless it did something without waiting for the user. */
  boolean answerUnasked(ActivityRecord self) {
    return false;
  }

  void press(ActivityRecord self, Button button) {}

  void pressBack(ActivityRecord self) {
    if (!self.info.packageName.equals(OtherApps.HOME)) {
      self.cancel();
    }
  }
}
