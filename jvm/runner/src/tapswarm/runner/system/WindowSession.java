package tapswarm.runner.system;

import android.content.res.Configuration;
import android.graphics.Rect;
import android.os.Bundle;
import android.os.IBinder;
import android.util.MergedConfiguration;
import android.view.IWindow;
import android.view.IWindowId;
import android.view.IWindowSession;
import android.view.InputChannel;
import android.view.InsetsSourceControl;
import android.view.InsetsState;
import android.view.SurfaceControl;
import android.view.WindowManager.LayoutParams;
import android.view.WindowManagerGlobal;
import android.view.WindowRelayoutResult;
import android.window.ActivityWindowInfo;
import android.window.ClientWindowFrames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The app's windows: which may be added, where each lies, and which has the focus. */
final class WindowSession extends IWindowSession.Default {
  private final SystemServer system;

  /** In the order of adding. */
  private final List<AppWindow> windows = new ArrayList<>();

  WindowSession(SystemServer system) {
    this.system = system;
  }

  /** From the back of the screen to its front. */
  List<AppWindow> shown() {
    List<ActivityRecord> records = system.tasks.records();
    Comparator<AppWindow> byActivity =
        Comparator.comparingInt(
            window -> window.activity == null ? records.size() : records.indexOf(window.activity));
    // A dialog lies above its activity even if it was shown first, from onCreate.
    Comparator<AppWindow> order =
        byActivity
            .thenComparing(
                window -> topLevel(window).attributes().type != LayoutParams.TYPE_BASE_APPLICATION)
            .thenComparingInt(window -> windows.indexOf(topLevel(window)));
    return windows.stream().filter(AppWindow::isShown).sorted(order).toList();
  }

  private static AppWindow topLevel(AppWindow window) {
    return window.parent == null ? window : topLevel(window.parent);
  }

  void forgetAll() {
    windows.clear();
  }

  /** Tells the windows what has changed around them. False if nothing has. */
  boolean step() {
    boolean hasTold = false;
    List<ActivityRecord> visible = system.tasks.visible();
    for (AppWindow window : windows) {
      boolean isAppVisible = window.activity == null || visible.contains(window.activity);
      if (window.isAppVisible != isAppVisible) {
        window.isAppVisible = isAppVisible;
        Ipc.call(() -> window.client.dispatchAppVisibility(isAppVisible));
        hasTold = true;
      }
      if (isAppVisible && window.configuration.seq != configurationOf(window).seq) {
        resize(window);
        hasTold = true;
      }
    }
    AppWindow focused =
        shown().reversed().stream()
            .filter(window -> window.activity == null || window.activity == visible.getFirst())
            .filter(window -> !window.hasFlag(LayoutParams.FLAG_NOT_FOCUSABLE))
            .findFirst()
            .orElse(null);
    for (AppWindow window : windows) {
      if (window.hasFocus != (window == focused)) {
        window.hasFocus = window == focused;
        window.root().windowFocusChanged(window.hasFocus);
        hasTold = true;
      }
    }
    return hasTold;
  }

  private void resize(AppWindow window) {
    window.layOut(configurationOf(window));
    Ipc.call(
        () ->
            window.client.resized(
                new ClientWindowFrames(window.frames),
                /* reportDraw= */ false,
                window.mergedConfiguration(),
                window.insets(),
                /* forceLayout= */ true,
                /* alwaysConsumeSystemBars= */ false,
                /* displayId= */ 0,
                /* syncSeqId= */ 0,
                /* dragResizing= */ false,
                new ActivityWindowInfo()));
  }

  /** A window must not learn of a rotation before its activity does. */
  private Configuration configurationOf(AppWindow window) {
    boolean followsActivity = window.activity != null && window.activity.configuration != null;
    return followsActivity ? window.activity.configuration : system.display.configuration();
  }

  /** Null if there is none. */
  private AppWindow find(IBinder token) {
    return windows.stream()
        .filter(window -> window.client.asBinder() == token)
        .findFirst()
        .orElse(null);
  }

  @Override
  public int addToDisplayAsUser(
      IWindow client,
      LayoutParams attributes,
      int visibility,
      int display,
      int user,
      int visibleInsets,
      InputChannel channel,
      InsetsState insets,
      InsetsSourceControl.Array controls,
      Rect attachedFrame,
      float[] scale) {
    attachedFrame.set(0, 0, -1, -1);
    AppWindow parent = null;
    ActivityRecord activity = null;
    if (attributes.type <= LayoutParams.LAST_APPLICATION_WINDOW) {
      activity = system.tasks.find(attributes.token).orElse(null);
      if (activity == null) {
        return WindowManagerGlobal.ADD_BAD_APP_TOKEN;
      }
    } else if (attributes.type <= LayoutParams.LAST_SUB_WINDOW) {
      parent = find(attributes.token);
      if (parent == null) {
        return WindowManagerGlobal.ADD_BAD_SUBWINDOW_TOKEN;
      }
      activity = parent.activity;
      attachedFrame.set(parent.frame());
    } else if (attributes.type != LayoutParams.TYPE_TOAST
        && !system.permissions.isGranted(android.Manifest.permission.SYSTEM_ALERT_WINDOW)) {
      return WindowManagerGlobal.ADD_PERMISSION_DENIED;
    }
    AppWindow window = new AppWindow(client, attributes, activity, parent);
    window.layOut(configurationOf(window));
    windows.add(window);
    insets.set(window.insets());
    return WindowManagerGlobal.ADD_FLAG_IN_TOUCH_MODE | WindowManagerGlobal.ADD_FLAG_APP_VISIBLE;
  }

  @Override
  public void remove(IBinder token) {
    AppWindow gone = find(token);
    windows.removeIf(window -> gone != null && (window == gone || window.parent == gone));
  }

  @Override
  public void relayoutAsync(
      IWindow client,
      LayoutParams attributes,
      int width,
      int height,
      int visibility,
      int flags,
      int number,
      int lastSync) {
    AppWindow window = find(client.asBinder());
    if (window == null) {
      return;
    }
    if (attributes != null) {
      window.attributes().copyFrom(attributes);
    }
    window.requestedWidth = width;
    window.requestedHeight = height;
    window.viewVisibility = visibility;
    window.layOut(configurationOf(window));
  }

  @Override
  public int relayoutLegacy(
      IWindow client,
      LayoutParams attributes,
      int width,
      int height,
      int visibility,
      int flags,
      int number,
      int lastSync,
      ClientWindowFrames frames,
      MergedConfiguration configuration,
      SurfaceControl surface,
      InsetsState insets,
      InsetsSourceControl.Array controls,
      Bundle extras) {
    relayoutAsync(client, attributes, width, height, visibility, flags, number, lastSync);
    AppWindow window = find(client.asBinder());
    if (window != null) {
      frames.setTo(window.frames);
      configuration.setTo(window.mergedConfiguration());
      insets.set(window.insets());
    }
    return 0;
  }

  @Override
  public int relayout(
      IWindow client,
      LayoutParams attributes,
      int width,
      int height,
      int visibility,
      int flags,
      int number,
      int lastSync,
      WindowRelayoutResult result) {
    return relayoutLegacy(
        client,
        attributes,
        width,
        height,
        visibility,
        flags,
        number,
        lastSync,
        result.frames,
        result.mergedConfiguration,
        null,
        result.insetsState,
        null,
        null);
  }

  @Override
  public IWindowId getWindowId(IBinder token) {
    return new IWindowId.Default() {
      @Override
      public IBinder asBinder() {
        return token;
      }
    };
  }
}
