package tapswarm.translator.code;

import static org.objectweb.asm.Opcodes.*;

import com.android.tools.smali.dexlib2.Opcode;
import com.android.tools.smali.dexlib2.iface.Method;
import com.android.tools.smali.dexlib2.iface.MethodImplementation;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;
import tapswarm.translator.apk.Hierarchy;
import tapswarm.translator.apk.Names;

/** Translates one method's code, an instruction at a time and in the order that the dex has. */
public final class MethodBody {
  private final List<Variable> parameters = new ArrayList<>();
  final ControlFlow flow;
  final KindAnalysis kinds;
  final Liveness liveness;
  private final int[] lines;

  /**
   * With {@code addressesAsLines}, a method that has no lines gets its addresses in their place.
   */
  public MethodBody(Method method, Hierarchy hierarchy, boolean addressesAsLines) {
    MethodImplementation code = method.getImplementation();
    Budget budget = new Budget();
    int registerCount = code.getRegisterCount();
    flow = new ControlFlow(code, type -> hierarchy.mayExist(Names.internal(type)), budget);
    Registers atEntry = placeParameters(method, registerCount);
    Lowering lowering = new Lowering(method, flow, hierarchy);
    kinds = new KindAnalysis(flow, lowering, atEntry, registerCount, budget);
    liveness = new Liveness(flow, kinds, registerCount, budget);
    lines = Lines.of(code, flow, addressesAsLines, budget);
  }

  public void writeTo(MethodNode out) {
    Bytecode code = new Bytecode(out, parameters);
    TryRanges ranges = new TryRanges(flow, code);
    write(0, flow.size(), out, code, ranges);
    ranges.finish();
  }

  /** Writes the instructions from {@code start} up to {@code end}. */
  void write(int start, int end, MethodNode out, Bytecode code, TryRanges ranges) {
    int line = Lines.NONE;
    for (int index = start; index < end; index++) {
      if (kinds.step(index) == null) {
        continue;
      }
      Opcode opcode = flow.instruction(index).getOpcode();
      if (flow.isJoin(index) || opcode == Opcode.MONITOR_EXIT) {
        ranges.close();
      }
      if (lines[index] != line && lines[index] != Lines.NONE) {
        keepEmptyLine(out);
        line = lines[index];
        code.visitLabel(code.label(index));
        code.visitLineNumber(line, code.label(index));
      } else if (flow.isJoin(index) || followsSwitch(index)) {
        code.visitLabel(code.label(index));
      }
      writeStep(index, code, ranges);
    }
    keepEmptyLine(out);
  }

  private void writeStep(int index, Bytecode code, TryRanges ranges) {
    Step step = kinds.step(index);
    if (step.body() == null) {
      copy(index, step, code);
      return;
    }
    if (flow.canThrow(index)) {
      ranges.cover(index, () -> step.body().accept(code));
    } else {
      step.body().accept(code);
    }
    if (step.target() != Step.NO_TARGET) {
      code.store(new Variable(step.target(), step.resultKind()));
    } else if (step.result() != null) {
      code.visitInsn(step.resultKind().isWide() ? POP2 : POP);
    }
  }

  /** Writes a constant or a move, once for each kind as which it is read later. */
  private void copy(int index, Step step, Bytecode code) {
    for (Kind kind : Kind.ALL) {
      Variable target = new Variable(step.target(), kind);
      // Code sets a variable to null, and never reads it, to let the object be collected.
      boolean releases = kind == Kind.REFERENCE && kinds.dropsReference(index);
      if (releases || liveness.isReadAfter(index, target)) {
        code.load(new Step.Operand(new Variable(step.source(), kind), step.result()));
        code.store(target);
      }
    }
  }

  private boolean followsSwitch(int index) {
    Opcode previous = index == 0 ? Opcode.NOP : flow.instruction(index - 1).getOpcode();
    return previous == Opcode.PACKED_SWITCH || previous == Opcode.SPARSE_SWITCH;
  }

  /** A line that only sets a constant may need no instruction, but coverage counts it. */
  private static void keepEmptyLine(MethodNode out) {
    AbstractInsnNode last = out.instructions.getLast();
    while (last != null && last.getType() == AbstractInsnNode.LABEL) {
      last = last.getPrevious();
    }
    if (last instanceof LineNumberNode) {
      out.visitInsn(NOP);
    }
  }

  /** Dex passes the arguments in the last registers, and the JVM in the first locals. */
  private Registers placeParameters(Method method, int registerCount) {
    List<CharSequence> types = new ArrayList<>(method.getParameterTypes());
    if ((method.getAccessFlags() & ACC_STATIC) == 0) {
      types.addFirst(method.getDefiningClass());
    }
    int register =
        registerCount - types.stream().mapToInt(type -> Kind.of(type).type.getSize()).sum();
    Registers registers = new Registers(registerCount);
    for (CharSequence type : types) {
      Kind kind = Kind.of(type);
      registers.set(register, Value.of(type));
      parameters.add(new Variable(register, kind));
      register += kind.type.getSize();
    }
    return registers;
  }
}
