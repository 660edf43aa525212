package tapswarm.runner.shadows;

import android.os.Process;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import tapswarm.boot.JdkHooks;
import tapswarm.runner.log.Logcat;
import tapswarm.runner.system.InstalledApp;

@Implements(Process.class)
public final class ShadowProcess {
  @Implementation
  public static int myPid() {
    return Logcat.appPid();
  }

  @Implementation
  public static int myUid() {
    return InstalledApp.UID;
  }

  @Implementation
  public static int myTid() {
    return Logcat.currentTid();
  }

  @Implementation
  public static void sendSignal(int pid, int signal) {
    if (pid == myPid() && signal == Process.SIGNAL_KILL) {
      JdkHooks.beforeExit();
    }
  }
}
