package tapswarm.translator.code;

import static org.objectweb.asm.Opcodes.*;

import com.android.tools.smali.dexlib2.Opcode;
import com.android.tools.smali.dexlib2.iface.Method;
import com.android.tools.smali.dexlib2.iface.MethodImplementation;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;
import tapswarm.translator.apk.Hierarchy;
import tapswarm.translator.apk.Names;

/** Translates one method's code, an instruction at a time and in the order that the dex has. */
public final class MethodBody {
  private final List<Variable> parameters = new ArrayList<>();
  private final ControlFlow flow;
  private final KindAnalysis kinds;
  private final Liveness liveness;
  private final Budget budget = new Budget();
  private final int[] lines;

  /**
   * With {@code addressesAsLines}, a method that has no lines gets its addresses in their place.
   */
  public MethodBody(Method method, Hierarchy hierarchy, boolean addressesAsLines) {
    MethodImplementation code = method.getImplementation();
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
    ranges.finish(lines);
  }

  /** Makes a method that is too large for the JVM smaller, by moving parts of it to new ones. */
  public void writeInParts(MethodNode out, ClassNode owner) {
    Bytecode code = new Bytecode(out, parameters);
    TryRanges ranges = new TryRanges(flow, code);
    int written = 0;
    for (Part part : Part.findAll(flow, kinds, liveness, budget)) {

      write(written, part.start(), out, code, ranges);
      ranges.close();
      MethodNode moved = writePart(part, out.name, owner);
      code.startLine(lines[part.start()]);
      part.inputs().forEach(code::load);
      code.visitMethodInsn(
          INVOKESTATIC, owner.name, moved.name, moved.desc, (owner.access & ACC_INTERFACE) != 0);
      part.output().ifPresent(output -> code.store(output.variable()));
      written = part.end();
    }
    write(written, flow.size(), out, code, ranges);
    ranges.finish(lines);
  }

  private MethodNode writePart(Part part, String from, ClassNode owner) {
    String name = from.replaceAll("[<>]", "") + "$part" + owner.methods.size();
    MethodNode out =
        new MethodNode(
            ACC_PRIVATE | ACC_STATIC | ACC_SYNTHETIC, name, part.descriptor(), null, null);
    Bytecode code = new Bytecode(out, part.inputs().stream().map(Step.Operand::variable).toList());
    write(part.start(), part.end(), out, code, new TryRanges(flow, code));
    part.output().ifPresent(output -> code.load(output.variable()));
    code.visitInsn(
        part.output().map(output -> output.variable().kind().opcode(IRETURN)).orElse(RETURN));
    owner.methods.add(out);
    return out;
  }

  /** Writes the instructions from {@code start} up to {@code end}. */
  private void write(int start, int end, MethodNode out, Bytecode code, TryRanges ranges) {
    int line = Lines.NONE;
    for (int index = start; index < end; index++) {
      if (kinds.step(index) == null) {
        continue;
      }
      Opcode opcode = flow.instruction(index).getOpcode();
      if (flow.isJoin(index) || opcode == Opcode.MONITOR_EXIT) {
        ranges.close();
      }
      boolean startsLine = lines[index] != line;
      if (startsLine) {
        keepEmptyLine(out);
      }
      if (flow.isJoin(index) || flow.followsSwitch(index)) {
        code.visitLabel(code.label(index));
      }
      if (startsLine) {
        line = lines[index];
        code.startLine(line);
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
      registers.set(register, Value.of(type.toString()));
      parameters.add(new Variable(register, kind));
      register += kind.type.getSize();
    }
    return registers;
  }
}
