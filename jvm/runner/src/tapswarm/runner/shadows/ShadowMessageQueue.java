package tapswarm.runner.shadows;

import android.os.MessageQueue;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import tapswarm.runner.app.Poller;

@Implements(MessageQueue.class)
public final class ShadowMessageQueue {
  @Implementation
  public static long nativeInit() {
    return Poller.create();
  }

  @Implementation
  public static void nativeDestroy(long handle) {
    Poller.destroy(handle);
  }

  @Implementation
  public void nativePollOnce(long handle, int timeoutMillis) {
    Poller.of(handle).poll(timeoutMillis);
  }

  @Implementation
  public static void nativeWake(long handle) {
    Poller.of(handle).wake();
  }

  @Implementation
  public static boolean nativeIsPolling(long handle) {
    return Poller.of(handle).isPolling();
  }
}
