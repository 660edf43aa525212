package tapswarm.runner.shadows;

import android.system.ErrnoException;
import android.system.OsConstants;
import java.io.File;
import libcore.io.Linux;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import tapswarm.boot.Unsupported;
import tapswarm.runner.log.Logcat;

/** The calls of {@code android.system.Os} that would otherwise seem to work, and do nothing. */
@Implements(Linux.class)
public final class ShadowLinux extends org.robolectric.shadows.ShadowLinux {
  @Implementation
  public int getpid() {
    return Logcat.appPid();
  }

  @Implementation
  public void rename(String from, String to) throws ErrnoException {
    if (!new File(from).renameTo(new File(to))) {
      throw new ErrnoException("rename", OsConstants.ENOENT);
    }
  }

  @Implementation
  public void remove(String path) throws ErrnoException {
    if (!new File(path).delete()) {
      throw new ErrnoException("remove", OsConstants.ENOENT);
    }
  }

  @Implementation
  public void symlink(String target, String link) {
    throw new Unsupported("Symbolic links cannot be made");
  }

  @Implementation
  public void link(String target, String link) {
    throw new Unsupported("Hard links cannot be made");
  }
}
