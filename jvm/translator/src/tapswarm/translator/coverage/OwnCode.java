package tapswarm.translator.coverage;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;

/** Tells the classes that an app's authors wrote from libraries and from generated code. */
public final class OwnCode {
  /** Namespaces that many unrelated authors share, so that a vendor's name is one part longer. */
  private static final Pattern SHARED =
      Pattern.compile(
          "[a-z]{2}/(ac|co|com|edu|gov|ne|net|or|org)"
              + "|(com|io|net|org)/(github|gitlab|bitbucket|codeberg|sourceforge|sf|googlecode|gmail|blogspot)"
              + "|com/(android|google|google/android|google/android/apps)|org/apache");

  private static final Set<String> LIBRARIES =
      Set.of(
          "android/",
          "androidx/",
          "java/",
          "javax/",
          "kotlin/",
          "kotlinx/",
          "dagger/",
          "okhttp3/",
          "okio/",
          "retrofit2/",
          "leakcanary/",
          "io/reactivex/",
          "io/flutter/",
          "org/acra/",
          "org/jetbrains/annotations/",
          "org/intellij/",
          "com/android/billingclient/",
          "com/android/tools/",
          "com/android/volley/",
          "com/facebook/ads/",
          "com/facebook/react/",
          "com/google/android/gms/",
          "com/google/android/material/",
          "com/google/android/play/",
          "com/google/common/",
          "com/google/firebase/",
          "com/google/gson/",
          "com/squareup/leakcanary/",
          "com/squareup/moshi/",
          "com/squareup/okhttp/",
          "com/squareup/picasso/");

  /** What the resource compiler, data binding, Room, Dagger and ButterKnife write. */
  private static final Pattern GENERATED =
      Pattern.compile(
          "/(R|R2|BR|BuildConfig|Manifest|DataBinderMapperImpl|Dagger\\w*Component\\w*|Hilt_\\w+)(\\$.*)?$"
              + "|(_Impl|_Factory|_Provide\\w+Factory|_MembersInjector|_ViewBinding)(\\$.*)?$"
              + "|\\$\\$(View|Lambda|InjectAdapter|ModuleAdapter)|/databinding/\\w+Binding");

  private final String packagePrefix;
  private final String vendor;

  /**
   * The vendor is the package's. If none of the activities is that vendor's, the app was published
   * under another name than it was written in, and the vendor with most activities counts too.
   */
  public OwnCode(String packageName, List<String> activities) {
    packagePrefix = packageName.replace('.', '/') + "/";
    Map<String, Integer> counts = new LinkedHashMap<>();
    for (String activity : activities) {
      String name = activity.replace('.', '/');
      if (name.contains("/") && !isLibrary(name)) {
        counts.merge(vendorOf(name.substring(0, name.lastIndexOf('/'))), 1, Integer::sum);
      }
    }
    String named = vendorOf(packagePrefix);
    vendor =
        counts.containsKey(named)
            ? named
            : counts.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(named);
  }

  /** {@code name} has the JVM's form, such as {@code a/b/C}. */
  public boolean includes(String name, int accessFlags) {
    boolean isVendors = name.startsWith(packagePrefix) || name.startsWith(vendor);
    return isVendors
        && !isLibrary(name)
        && (accessFlags & Opcodes.ACC_SYNTHETIC) == 0
        && !GENERATED.matcher(name).find();
  }

  /** An app may itself live in a library's namespace, as that library's own samples do. */
  private boolean isLibrary(String name) {
    return !name.startsWith(packagePrefix) && LIBRARIES.stream().anyMatch(name::startsWith);
  }

  /** {@code com/example/notes/debug} gives {@code com/example/}. */
  private static String vendorOf(String packageName) {
    List<String> parts = Arrays.asList(packageName.split("/"));
    int length = Math.min(2, parts.size());
    while (length < parts.size()
        && SHARED.matcher(String.join("/", parts.subList(0, length))).matches()) {
      length++;
    }
    return String.join("/", parts.subList(0, length)) + "/";
  }
}
