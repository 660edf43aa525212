package tapswarm.runner.shadows;

import android.util.Log;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import tapswarm.runner.log.Logcat;
import tapswarm.runner.log.OwnLimits;
import tapswarm.runner.log.StackText;

@Implements(Log.class)
public final class ShadowLog {
  private static final String PRIORITIES = "VVVDIWEF";

  @Implementation
  public static int println_native(int buffer, int priority, String tag, String message) {
    if (message == null) {
      throw OwnLimits.asOnPhones(new NullPointerException("println needs a message"));
    }
    if ("RippleDrawable".equals(tag)) {
      // It complains at every tap that there is no GPU.
      return 0;
    }
    char letter = PRIORITIES.charAt(Math.clamp(priority, 0, PRIORITIES.length() - 1));
    Logcat.app(letter, tag, StackText.asOnPhone(message));
    return message.length();
  }

  @Implementation
  public static boolean isLoggable(String tag, int level) {
    return level >= Log.INFO;
  }

  @Implementation
  public static int logger_entry_max_payload_native() {
    return Logcat.MAX_RECORD_CHARS;
  }
}
