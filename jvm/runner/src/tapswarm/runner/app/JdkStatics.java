package tapswarm.runner.app;

import com.android.internal.logging.AndroidHandler;
import java.io.InputStream;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.HttpURLConnection;
import java.net.ProxySelector;
import java.net.ResponseCache;
import java.net.URL;
import java.security.Provider;
import java.security.Security;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;
import java.util.logging.LogManager;
import java.util.logging.Logger;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.HttpsURLConnection;
import org.robolectric.util.ReflectionHelpers;
import tapswarm.runner.log.Logcat;

/** The JDK's process-wide settings as they were before any app ran. */
final class JdkStatics {
  private static final Properties PROPERTIES = (Properties) System.getProperties().clone();
  private static final List<Provider> PROVIDERS = List.of(Security.getProviders());
  private static final ProxySelector PROXIES = ProxySelector.getDefault();
  private static final HostnameVerifier VERIFIER = HttpsURLConnection.getDefaultHostnameVerifier();

  private JdkStatics() {}

  static void restore() {
    System.setProperties((Properties) PROPERTIES.clone());
    System.setIn(InputStream.nullInputStream());
    System.setOut(Logcat.stream('I', "System.out"));
    System.setErr(Logcat.stream('W', "System.err"));
    Locale.setDefault(Locale.US);
    TimeZone.setDefault(null);
    Thread.setDefaultUncaughtExceptionHandler(null);
    for (Provider installed : Security.getProviders()) {
      Security.removeProvider(installed.getName());
    }
    PROVIDERS.forEach(Security::addProvider);

    Authenticator.setDefault(null);
    CookieHandler.setDefault(null);
    ResponseCache.setDefault(null);
    ProxySelector.setDefault(PROXIES);
    HttpURLConnection.setFollowRedirects(true);
    HttpsURLConnection.setDefaultHostnameVerifier(VERIFIER);
    ReflectionHelpers.setStaticField(URL.class, "factory", null);
    ReflectionHelpers.setStaticField(HttpsURLConnection.class, "defaultSSLSocketFactory", null);

    LogManager.getLogManager().reset();
    Logger.getLogger("").addHandler(new AndroidHandler());
    Class<?> shutdown = FrameworkStatics.load("java.lang.ApplicationShutdownHooks");
    ReflectionHelpers.<Map<?, ?>>getStaticField(shutdown, "hooks").clear();
  }
}
