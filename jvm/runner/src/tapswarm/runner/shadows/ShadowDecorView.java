package tapswarm.runner.shadows;

import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import com.android.internal.policy.DecorView;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadow.api.Shadow;

@Implements(DecorView.class)
public final class ShadowDecorView {
  @RealObject private DecorView decor;

  /** An activity in another's tab would otherwise pass for the window's root, and hide itself. */
  @Implementation
  public int getAccessibilityViewId() {
    return decor.getParent() instanceof View
        ? Shadow.<Integer, View>directlyOn(decor, View.class, "getAccessibilityViewId")
        : AccessibilityNodeInfo.ROOT_ITEM_ID;
  }
}
