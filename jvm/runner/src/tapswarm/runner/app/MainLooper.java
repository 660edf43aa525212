package tapswarm.runner.app;

import android.os.Looper;
import android.os.MessageQueue;
import java.util.ArrayList;
import org.robolectric.util.ReflectionHelpers;

/**
 * Gives each process's main thread the one main looper, emptied. The framework keeps handlers of it
 * in more statics than could be listed.
 */
final class MainLooper {
  private MainLooper() {}

  /** Called on the new main thread. */
  static Poller takeOver() {
    Looper looper = Looper.getMainLooper();
    ReflectionHelpers.<ThreadLocal<Looper>>getStaticField(Looper.class, "sThreadLocal").set(looper);
    ReflectionHelpers.setField(looper, "mInLoop", false);
    empty();
    long handle = Poller.create();
    ReflectionHelpers.setField(looper.getQueue(), "mPtr", handle);
    return Poller.of(handle);
  }

  /** Also lets go of the last main thread, which holds its process's classes. */
  static void empty() {
    Looper looper = Looper.getMainLooper();
    ReflectionHelpers.setField(looper, "mThread", Thread.currentThread());
    looper.setMessageLogging(null);
    MessageQueue queue = looper.getQueue();
    synchronized (queue) {
      ReflectionHelpers.setField(queue, "mMessages", null);
      ReflectionHelpers.setField(queue, "mLast", null);
      ReflectionHelpers.setField(queue, "mAsyncMessageCount", 0);
      ReflectionHelpers.setField(queue, "mIdleHandlers", new ArrayList<>());
      ReflectionHelpers.setField(queue, "mPendingIdleHandlers", null);
    }
  }
}
