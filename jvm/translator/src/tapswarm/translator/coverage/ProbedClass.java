package tapswarm.translator.coverage;

import static org.objectweb.asm.Opcodes.*;

import java.util.Map;
import org.jacoco.core.internal.data.CRC64;
import org.jacoco.core.internal.flow.ClassProbesAdapter;
import org.jacoco.core.internal.instr.ClassInstrumenter;
import org.jacoco.core.internal.instr.IProbeArrayStrategy;
import org.jacoco.core.internal.instr.InstrSupport;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.SimpleRemapper;
import org.objectweb.asm.tree.ClassNode;
import tapswarm.translator.classes.ClassTranslator;

/**
 * A class in the two forms that coverage needs.
 *
 * @param plain what JaCoCo's reports are made from
 * @param withProbes what runs
 */
public record ProbedClass(byte[] plain, ProbeMap map, byte[] withProbes) {
  /** The class runs, but without probes. */
  public static final class Unmeasurable extends Exception {
    private static final long serialVersionUID = 1;

    Unmeasurable(String reason) {
      super(reason);
    }
  }

  private static final Handle CALL_ONCE =
      new Handle(
          H_INVOKESTATIC,
          "java/lang/invoke/ConstantBootstraps",
          "invoke",
          "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;"
              + "Ljava/lang/invoke/MethodHandle;[Ljava/lang/Object;)Ljava/lang/Object;",
          false);
  private static final Handle PROBES_OF =
      new Handle(H_INVOKESTATIC, "tapswarm/boot/Probes", "of", "(JLjava/lang/String;I)[Z", false);

  public static ProbedClass of(byte[] translated) throws Unmeasurable {
    try {
      byte[] classFile = withBuiltInProbesRenamed(translated);
      ClassReader reader = new ClassReader(classFile);
      ClassNode header = new ClassNode();
      reader.accept(header, ClassReader.SKIP_CODE);
      boolean hasSourceLines = ClassTranslator.namesSourceFile(header.sourceFile);
      byte[] plain = hasSourceLines ? classFile : ShrunkLines.remove(reader);
      ProbeMap map = ProbeMap.of(plain, CRC64.classId(plain));
      ClassWriter writer = new ClassWriter(0);
      ClassInstrumenter instrumenter =
          new ClassInstrumenter(new ConstantArray(map), ShrunkLines.restoring(writer));
      ClassVisitor probing = new ClassProbesAdapter(instrumenter, false);
      reader.accept(hasSourceLines ? probing : ShrunkLines.hiding(probing), 0);
      return new ProbedClass(plain, map, writer.toByteArray());
    } catch (MethodTooLargeException | ClassTooLargeException tooLarge) {
      throw new Unmeasurable("with probes it would be larger than the JVM allows");
    } catch (RuntimeException refusal) {
      throw new Unmeasurable("JaCoCo cannot analyse it (" + refusal + ")");
    }
  }

  /**
   * A build for test coverage has JaCoCo's probes already, and JaCoCo refuses a class with their
   * names. Renamed like a compiler's accessor, their method is not counted either.
   */
  private static byte[] withBuiltInProbesRenamed(byte[] classFile) {
    ClassReader reader = new ClassReader(classFile);
    String owner = reader.getClassName() + ".";
    Map<String, String> names =
        Map.of(
            owner + InstrSupport.DATAFIELD_NAME, "builtIn$jacocoData",
            owner + InstrSupport.INITMETHOD_NAME + InstrSupport.INITMETHOD_DESC,
                "access$jacocoInit");
    ClassWriter writer = new ClassWriter(0);
    reader.accept(new ClassRemapper(writer, new SimpleRemapper(ASM9, names)), 0);
    return writer.toByteArray();
  }

  /**
   * Holds the probes in a constant. JaCoCo's own ways add a field or a method, which an app that
   * maps its classes to tables or to JSON by reflection would stumble over.
   */
  private record ConstantArray(ProbeMap map) implements IProbeArrayStrategy {
    @Override
    public int storeInstance(MethodVisitor out, boolean inClassInitializer, int local) {
      out.visitLdcInsn(
          new ConstantDynamic(
              "probes",
              "Ljava/lang/Object;",
              CALL_ONCE,
              PROBES_OF,
              map.id,
              map.name,
              map.probes.size()));
      out.visitTypeInsn(CHECKCAST, "[Z");
      out.visitVarInsn(ASTORE, local);
      return 1;
    }

    @Override
    public void addMembers(ClassVisitor out, int probeCount) {
      if (probeCount != map.probes.size()) {
        throw new IllegalStateException("its two forms differ in their probes");
      }
    }
  }
}
