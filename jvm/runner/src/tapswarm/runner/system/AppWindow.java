package tapswarm.runner.system;

import android.app.WindowConfiguration;
import android.content.res.Configuration;
import android.graphics.Rect;
import android.util.MergedConfiguration;
import android.view.IWindow;
import android.view.InsetsState;
import android.view.View;
import android.view.ViewRootImpl;
import android.view.WindowInsets;
import android.view.WindowLayout;
import android.view.WindowManager.LayoutParams;
import android.window.ClientWindowFrames;
import java.lang.ref.WeakReference;
import org.robolectric.util.ReflectionHelpers;

/** One window of the app, as the window manager knows it. */
public final class AppWindow {
  final IWindow client;

  /** Null for a toast or an overlay. */
  final ActivityRecord activity;

  /** Null unless it is a popup of another window. */
  final AppWindow parent;

  final ClientWindowFrames frames = new ClientWindowFrames();

  private final LayoutParams attributes = new LayoutParams();
  private final ViewRootImpl root;

  int requestedWidth = WindowLayout.UNSPECIFIED_LENGTH;
  int requestedHeight = WindowLayout.UNSPECIFIED_LENGTH;
  int viewVisibility = View.INVISIBLE;
  Configuration configuration;
  boolean isAppVisible = true;
  boolean hasFocus;

  AppWindow(IWindow client, LayoutParams given, ActivityRecord activity, AppWindow parent) {
    this.client = client;
    this.activity = activity;
    this.parent = parent;
    attributes.copyFrom(given);
    root = ReflectionHelpers.<WeakReference<ViewRootImpl>>getField(client, "mViewAncestor").get();
  }

  public ViewRootImpl root() {
    return root;
  }

  public LayoutParams attributes() {
    return attributes;
  }

  public Rect frame() {
    return frames.frame;
  }

  public boolean hasFocus() {
    return hasFocus;
  }

  public boolean hasFlag(int flag) {
    return (attributes.flags & flag) != 0;
  }

  /** Whether it also takes the touches that land outside it. */
  public boolean isModal() {
    return !hasFlag(
        LayoutParams.FLAG_NOT_TOUCH_MODAL
            | LayoutParams.FLAG_NOT_FOCUSABLE
            | LayoutParams.FLAG_NOT_TOUCHABLE);
  }

  boolean isShown() {
    return isAppVisible && viewVisibility == View.VISIBLE && (parent == null || parent.isShown());
  }

  void layOut(Configuration current) {
    configuration = current;
    frames.attachedFrame = parent == null ? null : new Rect(parent.frame());
    Rect withoutCutout = new Rect();
    insets().getDisplayCutoutSafe(withoutCutout);
    new WindowLayout()
        .computeFrames(
            attributes,
            insets(),
            withoutCutout,
            configuration.windowConfiguration.getBounds(),
            WindowConfiguration.WINDOWING_MODE_FULLSCREEN,
            requestedWidth,
            requestedHeight,
            WindowInsets.Type.defaultVisible(),
            /* compatScale= */ 1f,
            frames);
  }

  InsetsState insets() {
    return Display.insets(configuration.windowConfiguration.getBounds());
  }

  MergedConfiguration mergedConfiguration() {
    return new MergedConfiguration(configuration, Display.overrideOf(configuration));
  }
}
