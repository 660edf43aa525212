package tools;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * {@code JAR [--any-constructor]}: has ASM add stack frames to each class, and the JVM's verifier
 * judge it. No class is initialized. It prints a line for each class that fails, and last how many
 * passed.
 */
public final class Verify extends ClassLoader {
  private final ZipFile jar;
  private final boolean checksConstructors;

  private Verify(ZipFile jar, boolean checksConstructors) {
    super(Verify.class.getClassLoader());
    this.jar = jar;
    this.checksConstructors = checksConstructors;
  }

  public static void main(String[] arguments) throws IOException {
    try (ZipFile jar = new ZipFile(arguments[0])) {
      Verify loader = new Verify(jar, arguments.length == 1);
      int verified = 0;
      for (ZipEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().endsWith(".class")) {
          String name = entry.getName().replaceAll("\\.class$", "").replace('/', '.');
          try {
            // Listing members links the class, and linking verifies it.
            loader.loadClass(name).getDeclaredConstructors();
            verified++;
          } catch (ClassNotFoundException | LinkageError | RuntimeException refusal) {
            List<String> reason = refusal.toString().lines().limit(6).map(String::strip).toList();
            System.out.println(name + ": " + String.join(" ", reason));
          }
        }
      }
      System.out.println("verified " + verified);
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    String internalName = name.replace('.', '/');
    if (jar.getEntry(internalName + ".class") == null) {
      throw new ClassNotFoundException(name);
    }
    ClassNode original = nodeOf(read(internalName));
    if (!checksConstructors) {
      original.methods.forEach(Verify::hideConstruction);
    }
    ClassWriter writer =
        new ClassWriter(ClassWriter.COMPUTE_FRAMES) {
          @Override
          protected String getCommonSuperClass(String left, String right) {
            List<String> shared = ancestors(left);
            shared.retainAll(ancestors(right));
            return shared.getFirst();
          }
        };
    original.accept(writer);
    byte[] withFrames = writer.toByteArray();
    requireRoom(original, nodeOf(new ClassReader(withFrames)));
    return defineClass(name, withFrames, 0, withFrames.length);
  }

  /** Makes constructors plain methods, since the verifier rejects R8's ways of calling them. */
  private static void hideConstruction(MethodNode method) {
    method.name = method.name.replace("<init>", "init-");
    for (AbstractInsnNode node : method.instructions.toArray()) {
      if (node instanceof TypeInsnNode creation && node.getOpcode() == Opcodes.NEW) {
        method.instructions.insertBefore(node, new InsnNode(Opcodes.ACONST_NULL));
        creation.setOpcode(Opcodes.CHECKCAST);
      } else if (node instanceof MethodInsnNode call && call.name.equals("<init>")) {
        call.setOpcode(Opcodes.INVOKEVIRTUAL);
        call.name = "init-";
      }
    }
  }

  /** Computing frames also computes each method's sizes anew, which would hide wrong ones. */
  private static void requireRoom(ClassNode original, ClassNode computed) {
    for (int index = 0; index < original.methods.size(); index++) {
      MethodNode stated = original.methods.get(index);
      MethodNode needed = computed.methods.get(index);
      if (stated.maxStack < needed.maxStack || stated.maxLocals < needed.maxLocals) {
        throw new VerifyError(stated.name + " states too small a stack or too few locals");
      }
    }
  }

  private List<String> ancestors(String name) {
    List<String> chain = new ArrayList<>();
    for (String next = name; next != null; next = read(next).getSuperName()) {
      chain.add(next);
    }
    return chain;
  }

  private ClassReader read(String name) {
    ZipEntry own = jar.getEntry(name + ".class");
    try (InputStream provided = getResourceAsStream(name + ".class")) {
      if (provided == null && own == null) {
        throw new NoClassDefFoundError(name);
      }
      return new ClassReader(provided == null ? jar.getInputStream(own) : provided);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static ClassNode nodeOf(ClassReader reader) {
    ClassNode node = new ClassNode();
    reader.accept(node, 0);
    return node;
  }
}
