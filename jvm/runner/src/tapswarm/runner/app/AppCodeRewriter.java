package tapswarm.runner.app;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import tapswarm.runner.launch.ClockCalls;

/**
 * Makes a class of the app keep virtual time, use {@link AppCalls} and obey {@link ProcessFlag}.
 */
final class AppCodeRewriter {
  private static final String CALLS = Type.getInternalName(AppCalls.class);
  private static final String FLAG = Type.getInternalName(ProcessFlag.class);
  private static final Set<String> REDIRECTED =
      Set.of(
          "java/lang/ClassLoader.getSystemClassLoader",
          "java/lang/Runtime.load",
          "java/lang/Runtime.loadLibrary",
          "java/lang/System.getProperty",
          "java/lang/System.getenv",
          "java/lang/System.load",
          "java/lang/System.loadLibrary",
          "javax/xml/parsers/SAXParserFactory.newInstance");

  private static final Set<String> ITERABLES =
      Set.of("java/lang/Iterable", "java/util/ArrayList", "java/util/Collection", "java/util/List");

  private record Try(Label start, Label end, Label handler) {}

  private AppCodeRewriter() {}

  static byte[] rewrite(byte[] original) {
    try {
      return rewrite(original, true);
    } catch (MethodTooLargeException full) {
      return rewrite(original, false);
    }
  }

  /** No change needs more stack, which ASM could not work out for classes without frames. */
  private static byte[] rewrite(byte[] original, boolean checksFlag) {
    return ClockCalls.rewriteMethods(original, next -> new Rewriter(next, checksFlag));
  }

  private static final class Rewriter extends ClockCalls {
    private final Set<Label> passed = new HashSet<>();
    private final List<Try> tries = new ArrayList<>();
    private final boolean checksFlag;
    private boolean usesMonitor;

    Rewriter(MethodVisitor next, boolean checksFlag) {
      super(next, VIRTUAL_TIME);
      this.checksFlag = checksFlag;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      checkFlag();
    }

    @Override
    public void visitLabel(Label label) {
      passed.add(label);
      super.visitLabel(label);
      // A killed process runs no catch and no finally. Monitors must still be left, though.
      boolean isHandler = tries.stream().anyMatch(block -> block.handler == label);
      if (isHandler && !usesMonitor && tries.stream().noneMatch(this::leadsBack)) {
        checkFlag();
      }
    }

    /** Whether an exception from here would go to a handler that has been passed, and so loop. */
    private boolean leadsBack(Try block) {
      return passed.contains(block.start)
          && !passed.contains(block.end)
          && passed.contains(block.handler);
    }

    @Override
    public void visitTryCatchBlock(Label start, Label end, Label handler, String type) {
      tries.add(new Try(start, end, handler));
      super.visitTryCatchBlock(start, end, handler, type);
    }

    @Override
    public void visitInsn(int opcode) {
      usesMonitor |= opcode == Opcodes.MONITORENTER;
      super.visitInsn(opcode);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
      if (passed.contains(target)) {
        checkFlag();
      }
      super.visitJumpInsn(opcode, target);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      if (name.equals("iterator") && opcode != Opcodes.INVOKESPECIAL && ITERABLES.contains(owner)) {
        super.visitMethodInsn(
            Opcodes.INVOKESTATIC, CALLS, name, "(Ljava/lang/Iterable;)Ljava/util/Iterator;", false);
        return;
      }
      if (name.equals("toArray")
          && descriptor.startsWith("()")
          && opcode == Opcodes.INVOKEINTERFACE
          && ITERABLES.contains(owner)) {
        super.visitMethodInsn(
            Opcodes.INVOKESTATIC,
            CALLS,
            name,
            "(Ljava/util/Collection;)[Ljava/lang/Object;",
            false);
        return;
      }
      boolean namesOwnParser = name.equals("newInstance") && !descriptor.startsWith("()");
      if (!owner.startsWith("java") || !REDIRECTED.contains(owner + "." + name) || namesOwnParser) {
        super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
        return;
      }
      String receiver = opcode == Opcodes.INVOKESTATIC ? "" : "L" + owner + ";";
      super.visitMethodInsn(
          Opcodes.INVOKESTATIC, CALLS, name, "(" + receiver + descriptor.substring(1), false);
    }

    private void checkFlag() {
      if (checksFlag) {
        super.visitMethodInsn(Opcodes.INVOKESTATIC, FLAG, "check", "()V", false);
      }
    }
  }
}
