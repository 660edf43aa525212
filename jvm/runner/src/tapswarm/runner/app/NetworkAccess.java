package tapswarm.runner.app;

import dalvik.system.BlockGuard;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.util.regex.Pattern;
import tapswarm.runner.system.Connectivity;

/** Fails the app's use of the network as a phone would. It is the sandbox that forbids it. */
final class NetworkAccess {
  private static final Pattern NEEDS_NO_LOOKUP = Pattern.compile("localhost|[\\d.]*|.*:.*");

  private NetworkAccess() {}

  /** {@code hostToResolve} is null when a socket is being connected. */
  static void check(Connectivity connectivity, String hostToResolve) throws IOException {
    if (hostToResolve != null && NEEDS_NO_LOOKUP.matcher(hostToResolve).matches()) {
      return;
    }
    BlockGuard.getThreadPolicy().onNetwork();
    if (hostToResolve != null && !connectivity.reachesInternet()) {
      throw new UnknownHostException(
          "Unable to resolve host \"" + hostToResolve + "\": No address associated with hostname");
    }
    if (connectivity.isSwitchedOff()) {
      throw new ConnectException("Network is unreachable");
    }
  }
}
