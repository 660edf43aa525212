package tapswarm.runner.system;

import android.view.accessibility.AccessibilityManager;
import android.view.accessibility.IAccessibilityManager;
import android.view.accessibility.IAccessibilityManagerClient;
import com.android.internal.util.IntPair;

/**
 * Accessibility is on, as it is on a phone that UI Automator reads, and nobody wants its events.
 */
final class AccessibilityService extends IAccessibilityManager.Default {
  @Override
  public long addClient(IAccessibilityManagerClient client, int user) {
    return IntPair.of(AccessibilityManager.STATE_FLAG_ACCESSIBILITY_ENABLED, /* event types */ 0);
  }

  @Override
  public WindowTransformationSpec getWindowTransformationSpec(int windowId) {
    return new WindowTransformationSpec();
  }
}
