package tapswarm.translator.apk;

import com.android.tools.smali.dexlib2.iface.ClassDef;
import com.android.tools.smali.dexlib2.iface.Method;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;

/** The supertypes of the app's classes, of the platform's and of the JDK's. No code is run. */
public final class Hierarchy {
  /** {@code superclass} is null only for Object. */
  public record Entry(boolean isInterface, String superclass, List<String> interfaces) {
    List<String> supertypes() {
      List<String> all = new ArrayList<>(interfaces);
      if (superclass != null) {
        all.add(superclass);
      }
      return all;
    }
  }

  private static final int MAX_DEPTH = 200;

  /** A phone has this library beside the platform's jar. */
  private static final String APACHE_HTTP = "org/apache/http/";

  private final App app;
  private final List<ZipFile> platform;
  private final Map<String, Optional<Entry>> entries = new HashMap<>();
  private final Map<String, Set<String>> constructors = new HashMap<>();

  /** Refuses an app whose classes inherit in a circle, so that no later walk can loop. */
  public Hierarchy(App app, List<ZipFile> platform) {
    this.app = app;
    this.platform = platform;
    Map<String, Integer> depths = new HashMap<>();
    for (String name : app.classes().keySet()) {
      App.reading("the supertypes of " + name, () -> depthOf(name, depths, new HashSet<>()));
    }
  }

  /** Null if there is no such class. */
  public Entry find(String name) {
    return entries
        .computeIfAbsent(
            name, unseen -> inApp(name).or(() -> inJdk(name)).or(() -> inPlatform(name)))
        .orElse(null);
  }

  public boolean mayExist(String name) {
    return find(name) != null || name.startsWith(APACHE_HTTP);
  }

  public boolean isInterface(String name) {
    Entry entry = find(name);
    return entry != null && entry.isInterface();
  }

  public boolean isSubtype(String name, String ancestor) {
    Set<String> seen = new HashSet<>();
    Deque<String> pending = new ArrayDeque<>(List.of(name));
    while (!pending.isEmpty()) {
      String next = pending.pop();
      if (seen.add(next) && find(next) != null) {
        pending.addAll(find(next).supertypes());
      }
    }
    return seen.contains(ancestor);
  }

  /**
   * The class that declares a constructor. Android lets a class inherit one and the JVM does not,
   * and R8 removes constructors that only pass their arguments up.
   */
  public String constructorOwner(String named, String descriptor) {
    String owner = named;
    for (int depth = 0; depth <= MAX_DEPTH && owner != null; depth++) {
      if (!app.classes().containsKey(owner)
          || constructorsOf(owner).contains(descriptor)
          || isStub(owner)) {
        return owner;
      }
      owner = find(owner).superclass();
    }
    return named;
  }

  /** D8 adds an empty stand-in for a platform class that old phones lack. The real one wins. */
  private boolean isStub(String name) {
    return inJdk(name).or(() -> inPlatform(name)).isPresent();
  }

  private Set<String> constructorsOf(String name) {
    return constructors.computeIfAbsent(
        name,
        unseen -> {
          Set<String> descriptors = new HashSet<>();
          for (Method method : app.classes().get(name).getDirectMethods()) {
            if (method.getName().equals(Names.CONSTRUCTOR)) {
              descriptors.add(Names.descriptor(method));
            }
          }
          return descriptors;
        });
  }

  private int depthOf(String name, Map<String, Integer> depths, Set<String> descendants) {
    if (!app.classes().containsKey(name) || depths.containsKey(name)) {
      return depths.getOrDefault(name, 0);
    }
    if (!descendants.add(name)) {
      throw new BadApk("The app's dex is corrupt: the class " + name + " inherits from itself.");
    }
    int depth = descendants.size() > MAX_DEPTH ? descendants.size() : 1;
    for (String supertype : find(name).supertypes()) {
      if (depth <= MAX_DEPTH) {
        depth = Math.max(depth, 1 + depthOf(supertype, depths, descendants));
      }
    }
    if (depth > MAX_DEPTH) {
      throw new BadApk(
          "The app's classes inherit through more than the limit of " + MAX_DEPTH + " levels.");
    }
    descendants.remove(name);
    depths.put(name, depth);
    return depth;
  }

  private Optional<Entry> inApp(String name) {
    ClassDef definition = app.classes().get(name);
    if (definition == null) {
      return Optional.empty();
    }
    String superclass = definition.getSuperclass();
    if (superclass == null && !name.equals(Names.OBJECT)) {
      throw new BadApk("The app's dex is corrupt: the class " + name + " has no superclass.");
    }
    return Optional.of(
        new Entry(
            Modifier.isInterface(definition.getAccessFlags()),
            superclass == null ? null : Names.internal(superclass),
            definition.getInterfaces().stream().map(Names::internal).toList()));
  }

  private Optional<Entry> inPlatform(String name) {
    for (ZipFile jar : platform) {
      ZipEntry file = jar.getEntry(name + ".class");
      if (file != null) {
        try (InputStream in = jar.getInputStream(file)) {
          ClassReader header = new ClassReader(in);
          boolean isInterface = Modifier.isInterface(header.getAccess());
          return Optional.of(
              new Entry(isInterface, header.getSuperName(), List.of(header.getInterfaces())));
        } catch (IOException unreadable) {
          throw new BadApk("The platform's jar " + jar.getName() + " is damaged.");
        }
      }
    }
    return Optional.empty();
  }

  /** By reflection, because a newer JDK's class files may be beyond this version of ASM. */
  private static Optional<Entry> inJdk(String name) {
    try {
      Class<?> type =
          Class.forName(name.replace('/', '.'), false, ClassLoader.getPlatformClassLoader());
      Class<?> superclass = type.isInterface() ? Object.class : type.getSuperclass();
      return Optional.of(
          new Entry(
              type.isInterface(),
              superclass == null ? null : Type.getInternalName(superclass),
              Arrays.stream(type.getInterfaces()).map(Type::getInternalName).toList()));
    } catch (ClassNotFoundException | LinkageError absent) {
      return Optional.empty();
    }
  }
}
