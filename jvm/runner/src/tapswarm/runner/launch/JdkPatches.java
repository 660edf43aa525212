package tapswarm.runner.launch;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * The Java agent. It makes the JDK's clocks, waits, threads and files behave as those of an app's
 * process on a phone, by having them call {@code tapswarm.boot}.
 */
public final class JdkPatches implements ClassFileTransformer {
  /** These are patched at the start, so that a JDK which the patches do not fit is refused. */
  private static final Set<String> CLASSES =
      Set.of(
          "java/io/FileInputStream",
          "java/io/FileOutputStream",
          "java/io/PipedInputStream",
          "java/io/PipedReader",
          "java/io/RandomAccessFile",
          "java/io/UnixFileSystem",
          "java/lang/Runtime",
          "java/lang/Thread",
          "java/lang/ref/ReferenceQueue",
          "java/net/InetAddress",
          "java/net/Socket",
          "java/text/SimpleDateFormat",
          "java/time/Clock",
          "java/time/Clock$SystemClock",
          "java/util/Calendar",
          "java/util/Date",
          "java/util/GregorianCalendar",
          "java/util/Timer",
          "java/util/TimerThread",
          "java/util/concurrent/locks/LockSupport",
          "java/util/regex/Pattern",
          "sun/nio/fs/UnixNativeDispatcher",
          "sun/nio/fs/UnixPath",
          "sun/util/locale/provider/CalendarProviderImpl");

  private static final Set<String> PATCHED = new TreeSet<>();
  private static Instrumentation instrumentation;

  private JdkPatches() {}

  public static void premain(String unusedOptions, Instrumentation given) throws Exception {
    instrumentation = given;
    // A hook that first had to load its own classes could end up calling itself.
    for (String hook :
        List.of("AppThread", "IcuSyntax", "JdkHooks", "JdkPools", "PhonePaths", "VirtualTime")) {
      Class.forName("tapswarm.boot.".concat(hook), true, null);
    }
    for (String name : CLASSES) {
      Class.forName(name.replace('/', '.'), false, null);
    }
    JdkPatches patches = new JdkPatches();
    patch(
        "java/util/Date", Object.class.getResourceAsStream("/java/util/Date.class").readAllBytes());
    given.addTransformer(patches, true);
    List<Class<?>> loaded = new ArrayList<>();
    for (Class<?> candidate : given.getAllLoadedClasses()) {
      if (given.isModifiableClass(candidate) && isPatched(candidate.getName().replace('.', '/'))) {
        loaded.add(candidate);
      }
    }
    given.retransformClasses(loaded.toArray(new Class<?>[0]));
    if (!PATCHED.containsAll(CLASSES)) {
      throw new IllegalStateException("this version of Java is too new for JVM phones");
    }
  }

  static Instrumentation instrumentation() {
    return instrumentation;
  }

  private static boolean isPatched(String name) {
    if (!name.startsWith("java/util/concurrent/")) {
      return CLASSES.contains(name);
    }
    // The hooks use these themselves.
    return !name.contains("/atomic/")
        && !name.contains("/Concurrent")
        && !name.contains("/ThreadLocalRandom");
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
    return loader == null && name != null && isPatched(name) ? patch(name, bytes) : null;
  }

  private static byte[] patch(String className, byte[] bytes) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    new ClassReader(bytes)
        .accept(
            new ClassVisitor(Opcodes.ASM9, writer) {
              @Override
              public MethodVisitor visitMethod(
                  int access, String name, String descriptor, String signature, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
                return new JdkMethodPatch(next, className, access, name, descriptor);
              }
            },
            0);
    byte[] patched = writer.toByteArray();
    synchronized (PATCHED) {
      PATCHED.add(className);
    }
    return patched;
  }
}
