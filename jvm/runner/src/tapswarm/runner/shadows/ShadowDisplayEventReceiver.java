package tapswarm.runner.shadows;

import android.view.DisplayEventReceiver;
import android.view.DisplayEventReceiver.VsyncEventData;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import tapswarm.runner.ui.Vsync;

@Implements(DisplayEventReceiver.class)
public final class ShadowDisplayEventReceiver {
  @RealObject private DisplayEventReceiver receiver;

  /** There is nothing native to set up, or to free. */
  @Implementation
  public void __constructor__(android.os.Looper looper, int source, int events, long layer) {}

  @Implementation
  public void dispose() {}

  @Implementation
  public void scheduleVsync() {
    Vsync.request(receiver);
  }

  @Implementation
  public VsyncEventData getLatestVsyncEventData() {
    return Vsync.eventData();
  }
}
