package tapswarm.runner.ui;

import android.os.Handler;
import android.os.Looper;
import android.os.SystemClock;
import android.view.DisplayEventReceiver;
import android.view.DisplayEventReceiver.VsyncEventData;
import java.util.concurrent.TimeUnit;
import org.robolectric.util.ReflectionHelpers;

/**
 * Paces frames. The first ones after an input come quickly, since layouts take a few to settle.
 * Later ones come ever more slowly, so that an endless animation costs a step only a few frames.
 */
public final class Vsync {
  private static final long FRAME_MILLIS = 16;
  private static final int QUICK_FRAMES = 3;
  private static final long SLOWEST_MILLIS = 128;

  private static volatile long lastFrameAt;
  private static volatile int framesInARow;

  private Vsync() {}

  static void speedUp() {
    framesInARow = 0;
  }

  /** Called on the receiver's own thread. */
  public static void request(DisplayEventReceiver receiver) {
    long now = SystemClock.uptimeMillis();
    if (now - lastFrameAt > FRAME_MILLIS) {
      speedUp();
    }
    int doublings = Math.clamp(framesInARow - QUICK_FRAMES + 1L, 0, Integer.SIZE);
    long due = lastFrameAt + Math.min(FRAME_MILLIS << doublings, SLOWEST_MILLIS);
    Handler.createAsync(Looper.myLooper()).postAtTime(() -> deliver(receiver), Math.max(now, due));
  }

  private static void deliver(DisplayEventReceiver receiver) {
    lastFrameAt = SystemClock.uptimeMillis();
    framesInARow++;
    receiver.onVsync(SystemClock.uptimeNanos(), 0, 0, eventData());
  }

  public static VsyncEventData eventData() {
    VsyncEventData data = ReflectionHelpers.callConstructor(VsyncEventData.class);
    data.frameInterval = TimeUnit.MILLISECONDS.toNanos(FRAME_MILLIS);
    return data;
  }
}
