package tapswarm.runner.launch;

import java.util.function.UnaryOperator;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Points a method's readings of the clock, and its waits on a monitor, at virtual time. */
public class ClockCalls extends MethodVisitor {
  public static final String VIRTUAL_TIME = "tapswarm/boot/VirtualTime";

  private final String clock;

  /** {@code clock} is the class with the {@code nanoTime} and {@code currentTimeMillis} to call. */
  public ClockCalls(MethodVisitor next, String clock) {
    super(Opcodes.ASM9, next);
    this.clock = clock;
  }

  static boolean isClockReading(String name) {
    return name.equals("nanoTime") || name.equals("currentTimeMillis");
  }

  /** Passes each method of a class through a visitor. Frames and stack sizes stay as they are. */
  public static byte[] rewriteMethods(byte[] original, UnaryOperator<MethodVisitor> rewriter) {
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            return rewriter.apply(super.visitMethod(access, name, descriptor, signature, thrown));
          }
        },
        0);
    return writer.toByteArray();
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    boolean isWait =
        opcode != Opcodes.INVOKESTATIC
            && name.equals("wait")
            && (descriptor.equals("()V")
                || descriptor.equals("(J)V")
                || descriptor.equals("(JI)V"));
    if (isWait) {
      String withMonitor = "(Ljava/lang/Object;".concat(descriptor.substring(1));
      super.visitMethodInsn(Opcodes.INVOKESTATIC, VIRTUAL_TIME, "await", withMonitor, false);
    } else if (owner.equals("java/lang/System") && isClockReading(name)) {
      super.visitMethodInsn(opcode, clock, name, descriptor, false);
    } else {
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    }
  }
}
