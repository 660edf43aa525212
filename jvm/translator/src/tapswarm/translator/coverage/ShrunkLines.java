package tapswarm.translator.coverage;

import java.util.function.UnaryOperator;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * The line numbers of a shrunk class are keys into its mapping file. Stack traces need them, but
 * they are no lines of source, so JaCoCo must neither count them nor place probes by them.
 */
final class ShrunkLines {
  /** Carries a line through JaCoCo, in the guise of a constant before the line's instructions. */
  private record HiddenLine(int number) {}

  private ShrunkLines() {}

  static byte[] remove(ClassReader reader) {
    ClassWriter writer = new ClassWriter(0);
    reader.accept(writer, ClassReader.SKIP_DEBUG);
    return writer.toByteArray();
  }

  static ClassVisitor hiding(ClassVisitor next) {
    return inEachMethod(
        next,
        out ->
            new MethodVisitor(Opcodes.ASM9, out) {
              @Override
              public void visitLineNumber(int line, Label start) {
                super.visitLdcInsn(new HiddenLine(line));
              }
            });
  }

  static ClassVisitor restoring(ClassVisitor next) {
    return inEachMethod(
        next,
        out ->
            new MethodVisitor(Opcodes.ASM9, out) {
              @Override
              public void visitLdcInsn(Object constant) {
                if (constant instanceof HiddenLine line) {
                  Label start = new Label();
                  super.visitLabel(start);
                  super.visitLineNumber(line.number(), start);
                } else {
                  super.visitLdcInsn(constant);
                }
              }
            });
  }

  private static ClassVisitor inEachMethod(ClassVisitor next, UnaryOperator<MethodVisitor> wrap) {
    return new ClassVisitor(Opcodes.ASM9, next) {
      @Override
      public MethodVisitor visitMethod(
          int access, String name, String descriptor, String signature, String[] exceptions) {
        return wrap.apply(super.visitMethod(access, name, descriptor, signature, exceptions));
      }
    };
  }
}
