package tapswarm.runner.shadows;

import android.os.SystemClock;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import tapswarm.boot.VirtualTime;

@Implements(SystemClock.class)
public final class ShadowSystemClock {
  @Implementation
  public static long uptimeNanos() {
    return VirtualTime.nanoTime();
  }

  @Implementation
  public static long elapsedRealtimeNanos() {
    return uptimeNanos();
  }

  @Implementation
  public static long currentThreadTimeMicro() {
    return uptimeNanos() / 1_000;
  }

  @Implementation
  public static long uptimeMillis() {
    return uptimeNanos() / 1_000_000;
  }

  @Implementation
  public static long elapsedRealtime() {
    return uptimeMillis();
  }

  @Implementation
  public static long currentThreadTimeMillis() {
    return uptimeMillis();
  }
}
