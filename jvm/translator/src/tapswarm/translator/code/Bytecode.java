package tapswarm.translator.code;

import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.ISTORE;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/** One JVM method as it is written, with its locals and the labels of its dex instructions. */
final class Bytecode extends MethodVisitor {
  private static final int MAX_LOCALS = 65_000;

  private final Map<Integer, Integer> locals = new HashMap<>();
  private final Map<Integer, Label> labels = new HashMap<>();
  private int nextLocal;

  Bytecode(MethodVisitor out, List<Variable> parameters) {
    super(ASM9, out);
    parameters.forEach(this::local);
  }

  Label label(int instruction) {
    return labels.computeIfAbsent(instruction, unlabelled -> new Label());
  }

  Label mark() {
    Label here = new Label();
    visitLabel(here);
    return here;
  }

  void startLine(int line) {
    if (line != Lines.NONE) {
      visitLineNumber(line, mark());
    }
  }

  void load(Step.Operand operand) {
    if (operand.value() instanceof Value.Constant constant) {
      Constants.push(this, operand.variable().kind(), constant.bits());
    } else {
      load(operand.variable());
    }
  }

  void load(Variable variable) {
    visitVarInsn(variable.kind().opcode(ILOAD), local(variable));
  }

  void store(Variable variable) {
    visitVarInsn(variable.kind().opcode(ISTORE), local(variable));
  }

  void push(int value) {
    Constants.push(this, Kind.INT, value);
  }

  /** A local never changes its kind, so the garbage collector always knows which hold objects. */
  private int local(Variable variable) {
    Integer known = locals.putIfAbsent(variable.index(), nextLocal);
    if (known != null) {
      return known;
    }
    if (nextLocal > MAX_LOCALS) {
      throw new Untranslatable("it needs more locals than the JVM allows");
    }
    int local = nextLocal;
    nextLocal += variable.kind().type.getSize();
    return local;
  }
}
