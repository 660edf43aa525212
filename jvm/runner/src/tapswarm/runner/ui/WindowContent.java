package tapswarm.runner.ui;

import android.graphics.Canvas;
import android.graphics.Picture;
import android.graphics.Rect;
import android.view.Choreographer;
import android.view.View;
import android.view.ViewRootImpl;
import android.view.ViewTreeObserver;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.util.ReflectionHelpers;
import tapswarm.runner.shadows.ShadowViewRootImpl;

/** What a window last drew, kept as drawing commands. Only a screenshot turns them into pixels. */
public final class WindowContent {
  /** {@code View.PFLAG_DRAWN}. Without it, a view's invalidation does not reach its window. */
  private static final int DRAWN = 0x20;

  private final Picture picture = new Picture();

  static Picture of(ViewRootImpl root) {
    return Shadow.<ShadowViewRootImpl>extract(root).content().picture;
  }

  /** Runs the app's drawing code, as a frame does on a phone without a GPU. */
  public void record(ViewRootImpl root) {
    View view = root.getView();
    Object attachInfo = ReflectionHelpers.getField(root, "mAttachInfo");
    ViewTreeObserver observer = view.getViewTreeObserver();
    if (ReflectionHelpers.<Boolean>getField(attachInfo, "mViewScrollChanged")) {
      ReflectionHelpers.setField(attachInfo, "mViewScrollChanged", false);
      ReflectionHelpers.callInstanceMethod(observer, "dispatchOnScrollChanged");
    }
    observer.dispatchOnDraw();
    ReflectionHelpers.setField(
        attachInfo, "mDrawingTime", Choreographer.getInstance().getFrameTime());
    ReflectionHelpers.<Rect>getField(root, "mDirty").setEmpty();
    ReflectionHelpers.setField(root, "mIsAnimating", false);
    int flags = ReflectionHelpers.getField(view, "mPrivateFlags");
    ReflectionHelpers.setField(View.class, view, "mPrivateFlags", flags | DRAWN);

    Canvas canvas = picture.beginRecording(view.getWidth(), view.getHeight());
    try {
      view.draw(canvas);
    } finally {
      picture.endRecording();
    }
  }
}
