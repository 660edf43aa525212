package tapswarm.runner.app;

import java.util.regex.Pattern;

/** A phone's boot class path: Android and its part of Java, without the runner's own libraries. */
final class PlatformClassLoader extends ClassLoader {
  static final PlatformClassLoader INSTANCE = new PlatformClassLoader();

  private static final ClassLoader SANDBOX = PlatformClassLoader.class.getClassLoader();
  private static final Pattern ON_PHONES =
      Pattern.compile(
          "(android(?!\\.support\\.|\\.arch\\.|\\.databinding\\.)|com\\.android|dalvik|libcore"
              + "|java|javax\\.(crypto|microedition|net|security|sql|xml)|jdk\\.internal|sun"
              + "|org\\.(json|w3c\\.dom|xml\\.sax|xmlpull|apache\\.harmony|ccil\\.cowan))\\..*");

  /** Libraries look for these to tell a desktop from a phone. */
  private static final Pattern DESKTOP_ONLY =
      Pattern.compile(
          "java\\.(applet|awt(?!\\.font\\.)|lang\\.instrument|lang\\.management|net\\.http|rmi)\\..*"
              + "|java\\.beans\\.(?!.*PropertyChange).*|javax\\.xml\\.stream\\..*");

  private static final Pattern LEGACY_HTTP =
      Pattern.compile("org\\.apache\\.(http|commons\\.(codec|logging))\\..*");

  private PlatformClassLoader() {
    super(null);
  }

  /** Whether a phone's own class of this name would win over the app's. */
  static boolean has(String name) {
    return mayHave(name) && SANDBOX.getResource(name.replace('.', '/') + ".class") != null;
  }

  private static boolean mayHave(String name) {
    return ON_PHONES.matcher(name).matches() && !DESKTOP_ONLY.matcher(name).matches();
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    boolean isForRewrittenCode =
        name.startsWith("tapswarm.boot.") || name.equals(AppCalls.class.getName());
    try {
      if (isForRewrittenCode || mayHave(name) || LEGACY_HTTP.matcher(name).matches()) {
        return SANDBOX.loadClass(name);
      }
    } catch (ClassNotFoundException absent) {
      // Said below in ART's words, which name the class for the crash's signature.
    }
    throw tapswarm.runner.log.OwnLimits.asOnPhones(
        new ClassNotFoundException("Didn't find class \"" + name + "\" on path: DexPathList"));
  }
}
