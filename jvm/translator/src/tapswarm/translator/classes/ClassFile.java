package tapswarm.translator.classes;

import static org.objectweb.asm.Opcodes.*;

import com.android.tools.smali.dexlib2.iface.ClassDef;
import com.android.tools.smali.dexlib2.iface.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import tapswarm.translator.apk.BadApk;
import tapswarm.translator.apk.Hierarchy;
import tapswarm.translator.apk.Names;
import tapswarm.translator.code.MethodBody;
import tapswarm.translator.code.Untranslatable;

/** Gives a class's methods their code, and fits it all within the limits of a class file. */
final class ClassFile {
  static final int VERSION = V17;

  /** Dex gives a member the JVM's access flags, and its own in the bits above them. */
  static final int JVM_FLAGS = 0xffff;

  private static final int MAJOR_VERSION_AT = 6;
  private static final String UNSUPPORTED = "tapswarm/boot/Unsupported";

  private record Member(Method dex, MethodNode jvm) {}

  private final MethodNode fieldAssignments;
  private final ClassNode out;
  private final Hierarchy hierarchy;
  private final Map<String, Member> members = new HashMap<>();
  private final List<String> gaps = new ArrayList<>();

  ClassFile(ClassDef definition, ClassNode out, Hierarchy hierarchy) {
    fieldAssignments = Fields.add(definition, hierarchy, out);
    this.out = out;
    this.hierarchy = hierarchy;
  }

  void add(Method method, MethodNode declaration) {
    Member member = new Member(method, declaration);
    if (members.put(declaration.name + declaration.desc, member) != null) {
      throw new BadApk("The app's dex is corrupt: the class " + out.name + " has a method twice.");
    }
    out.methods.add(declaration);
    if ((declaration.access & (ACC_ABSTRACT | ACC_NATIVE)) == 0) {
      translate(member, body -> body.writeTo(declaration));
    }
  }

  /** A sentence for each method that throws in place of its code. */
  List<String> gaps() {
    return gaps;
  }

  byte[] write() {
    if (fieldAssignments.instructions.size() > 0
        && !members.containsKey(fieldAssignments.name + fieldAssignments.desc)) {
      fieldAssignments.visitInsn(RETURN);
      out.methods.add(fieldAssignments);
    }
    Set<String> split = new HashSet<>();
    boolean emptied = false;
    while (true) {
      try {
        return serialize();
      } catch (MethodTooLargeException tooLarge) {
        String key = tooLarge.getMethodName() + tooLarge.getDescriptor();
        Member member = members.get(key);
        if (member != null && split.add(key)) {
          translate(member, body -> body.writeInParts(member.jvm(), out));
        } else {
          out.methods.stream()
              .filter(method -> key.equals(method.name + method.desc))
              .forEach(
                  method -> replaceByThrow(method, "it is larger than the JVM's limit of 64 KB"));
        }
      } catch (ClassTooLargeException tooLarge) {
        if (emptied) {
          throw new BadApk("The class " + out.name + " has more members than the JVM allows.");
        }
        emptied = true;
        out.methods.stream()
            .filter(method -> method.instructions.size() > 0)
            .forEach(
                method ->
                    replaceByThrow(method, "its class has more constants than the JVM allows"));
      }
    }
  }

  private byte[] serialize() {
    Fields.allowLateWrites(out);
    // From Java 7 on, ASM sizes the stack by the frames, and these classes have none.
    out.version = V1_6;
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    out.accept(writer);
    return ByteBuffer.wrap(writer.toByteArray())
        .putShort(MAJOR_VERSION_AT, (short) VERSION)
        .array();
  }

  private void translate(Member member, Consumer<MethodBody> write) {
    clear(member.jvm());
    try {
      if (member.dex().getImplementation() == null) {
        throw new Untranslatable("it has no code");
      }
      if (member.jvm().name.equals(Names.CLASS_INITIALIZER)) {
        fieldAssignments.instructions.accept(member.jvm());
      }
      boolean addressesAsLines = !ClassTranslator.namesSourceFile(out.sourceFile);
      write.accept(new MethodBody(member.dex(), hierarchy, addressesAsLines));
    } catch (Untranslatable refusal) {
      replaceByThrow(member.jvm(), refusal.getMessage());
    }
  }

  private void replaceByThrow(MethodNode method, String reason) {
    String sentence =
        out.name.replace('/', '.')
            + "."
            + method.name
            + " could not be translated: "
            + reason
            + ".";
    gaps.add(sentence);
    clear(method);
    method.visitTypeInsn(NEW, UNSUPPORTED);
    method.visitInsn(DUP);
    method.visitLdcInsn(sentence);
    method.visitMethodInsn(
        INVOKESPECIAL, UNSUPPORTED, Names.CONSTRUCTOR, "(Ljava/lang/String;)V", false);
    method.visitInsn(ATHROW);
  }

  private static void clear(MethodNode method) {
    method.instructions.clear();
    method.tryCatchBlocks.clear();
  }
}
