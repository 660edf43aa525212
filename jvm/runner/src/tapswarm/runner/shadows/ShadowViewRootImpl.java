package tapswarm.runner.shadows;

import android.view.ViewRootImpl;
import android.window.SurfaceSyncGroup;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import tapswarm.runner.ui.WindowContent;

@Implements(ViewRootImpl.class)
public final class ShadowViewRootImpl {
  @RealObject private ViewRootImpl root;

  private final WindowContent content = new WindowContent();

  public WindowContent content() {
    return content;
  }

  /** The window has no surface, and scrolling and animations go on only while it is drawn. */
  @Implementation
  public boolean draw(boolean isFullRedraw, SurfaceSyncGroup sync, boolean syncsBuffer) {
    content.record(root);
    return false;
  }

  @Implementation
  public void playSoundEffect(int effect) {}
}
