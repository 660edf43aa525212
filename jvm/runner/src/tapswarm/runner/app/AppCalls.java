package tapswarm.runner.app;

import android.app.Application;
import android.os.Build;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import javax.xml.parsers.SAXParserFactory;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.util.ReflectionHelpers;
import tapswarm.runner.log.OwnLimits;

/** What the app's code calls where the JDK's answer would not be Android's. */
public final class AppCalls {
  private static final Map<String, String> PROPERTIES =
      Map.of(
          "java.vm.name", "Dalvik",
          "java.vm.version", "2.1.0",
          "java.vm.vendor", "The Android Project",
          "java.vendor", "The Android Project",
          "java.runtime.name", "Android Runtime",
          "java.version", "0",
          "java.specification.version", "0.9",
          "http.agent", "Dalvik/2.1.0 (Linux; U; Android 15; JVM phone)");

  /** The NDK's libraries, which every phone has. */
  private static final Set<String> SYSTEM_LIBRARIES =
      Set.of("android", "c", "dl", "jnigraphics", "log", "m", "stdc++", "z");

  private AppCalls() {}

  public static String getProperty(String name) {
    return getProperty(name, null);
  }

  public static String getProperty(String name, String otherwise) {
    return PROPERTIES.getOrDefault(name, System.getProperty(name, otherwise));
  }

  public static Map<String, String> getenv() {
    return System.getenv();
  }

  public static String getenv(String name) {
    return name.equals("EXTERNAL_STORAGE") ? "/sdcard" : System.getenv(name);
  }

  public static <T> Iterator<T> iterator(Iterable<T> elements) {
    return elements instanceof ArrayList<T> list && list.getClass() == ArrayList.class
        ? new AndroidListIterator<>(list)
        : elements.iterator();
  }

  /** Below target SDK 35, the array of {@code Arrays.asList} keeps its type, as in Java 8. */
  public static Object[] toArray(Collection<?> elements) {
    Object[] untyped = elements.toArray();
    Application app = RuntimeEnvironment.getApplication();
    boolean keepsType =
        elements.getClass() == Arrays.asList().getClass()
            && app != null
            && app.getBaseContext() != null
            && app.getApplicationInfo().targetSdkVersion < Build.VERSION_CODES.VANILLA_ICE_CREAM;
    return keepsType ? ReflectionHelpers.<Object[]>getField(elements, "a").clone() : untyped;
  }

  /** Stands in for {@link SAXParserFactory#newInstance}. Android's parsers give local names. */
  public static SAXParserFactory newInstance() {
    return SAXParserFactory.newDefaultNSInstance();
  }

  public static ClassLoader getSystemClassLoader() {
    return PlatformClassLoader.INSTANCE;
  }

  /** The library seems to load, so that the app goes on until it calls a native method. */
  public static void loadLibrary(String name) {
    String file = "lib" + name + ".so";
    if (!SYSTEM_LIBRARIES.contains(name) && !AppProcess.current().hasNativeLibrary(file)) {
      throw new UnsatisfiedLinkError("dlopen failed: library \"" + file + "\" not found");
    }
    load(file);
  }

  public static void loadLibrary(Runtime unused, String name) {
    loadLibrary(name);
  }

  public static void load(String path) {
    OwnLimits.note(
        "The native library " + path.substring(path.lastIndexOf('/') + 1) + " cannot be loaded");
  }

  public static void load(Runtime unused, String path) {
    load(path);
  }
}
