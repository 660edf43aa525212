package tapswarm.runner.system;

import android.app.IApplicationThread;
import android.os.Bundle;
import android.os.IBinder;
import android.view.DisplayInfo;
import android.view.IWindowManager;
import android.view.IWindowSession;
import android.view.IWindowSessionCallback;
import android.view.InsetsState;
import android.window.WindowContextInfo;
import java.util.List;

/**
 * The window manager's answers about the display. Its animation scales are 0, as on test phones.
 */
final class WindowService extends IWindowManager.Default {
  private final Display display;
  private final IWindowSession session;

  WindowService(Display display, IWindowSession session) {
    this.display = display;
    this.session = session;
  }

  @Override
  public IWindowSession openSession(IWindowSessionCallback callback) {
    return session;
  }

  @Override
  public boolean isInTouchMode(int displayId) {
    return true;
  }

  @Override
  public boolean hasNavigationBar(int displayId) {
    return true;
  }

  @Override
  public int getDefaultDisplayRotation() {
    return display.rotation();
  }

  @Override
  public boolean getWindowInsets(int displayId, IBinder token, InsetsState insets) {
    insets.set(Display.insets(display.bounds()));
    return false;
  }

  @Override
  public List<DisplayInfo> getPossibleDisplayInfo(int displayId) {
    return List.of(display.getDisplayInfo(0));
  }

  @Override
  public WindowContextInfo attachWindowContextToDisplayArea(
      IApplicationThread caller, IBinder token, int type, int displayId, Bundle options) {
    return new WindowContextInfo(display.configuration(), displayId);
  }
}
