package tapswarm.translator.code;

import com.android.tools.smali.dexlib2.Opcode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A run of instructions that can be a method of its own: nothing jumps into it or out of it, no
 * handler covers it, and later code reads at most one of the variables that it writes.
 */
record Part(int start, int end, List<Step.Operand> inputs, Optional<Step.Operand> output) {
  private static final int MIN_LENGTH = 4;
  private static final int MAX_LENGTH = 400;
  private static final int MAX_INPUTS = 100;

  static List<Part> findAll(
      ControlFlow flow, KindAnalysis kinds, Liveness liveness, Budget budget) {
    List<Part> parts = new ArrayList<>();
    int start = 1;
    while (start < flow.size()) {
      Part longest = longestFrom(start, flow, kinds, liveness, budget);
      if (longest != null) {
        parts.add(longest);
      }
      start = longest == null ? start + 1 : longest.end;
    }
    return parts;
  }

  String descriptor() {
    StringBuilder descriptor = new StringBuilder("(");
    inputs.forEach(input -> descriptor.append(typeOf(input)));
    return descriptor + ")" + output.map(Part::typeOf).orElse("V");
  }

  private static Part longestFrom(
      int start, ControlFlow flow, KindAnalysis kinds, Liveness liveness, Budget budget) {
    Map<Variable, Step.Operand> inputs = new LinkedHashMap<>();
    Map<Integer, Value> written = new HashMap<>();
    Part longest = null;
    for (int index = start; index < start + MAX_LENGTH && canMove(index, flow, kinds); index++) {
      Step step = kinds.step(index);
      for (Step.Operand read : liveness.reads(index)) {
        if (!written.containsKey(read.variable().register())) {
          inputs.putIfAbsent(read.variable(), read);
        }
      }
      if (step.target() != Step.NO_TARGET) {
        written.put(step.target(), step.result());
      }
      budget.spend(1 + inputs.size() + written.size());
      if (inputs.size() > MAX_INPUTS || !inputs.values().stream().allMatch(Part::hasType)) {
        break;
      }
      List<Step.Operand> outputs = liveAmong(written, liveness.before(index + 1));
      boolean returnable = outputs.size() <= 1 && outputs.stream().allMatch(Part::hasType);
      if (returnable && index + 1 - start >= MIN_LENGTH) {
        longest =
            new Part(start, index + 1, List.copyOf(inputs.values()), outputs.stream().findAny());
      }
    }
    return longest;
  }

  private static boolean canMove(int index, ControlFlow flow, KindAnalysis kinds) {
    Opcode opcode = flow.instruction(index).getOpcode();
    return kinds.step(index) != null
        && kinds.step(index).continues()
        && !flow.isJoin(index)
        && !flow.followsSwitch(index)
        && flow.jumps(index).length == 0
        && flow.handlers(index).isEmpty()
        && opcode != Opcode.MONITOR_ENTER
        && opcode != Opcode.MONITOR_EXIT;
  }

  private static List<Step.Operand> liveAmong(Map<Integer, Value> written, BitSet live) {
    List<Step.Operand> outputs = new ArrayList<>();
    written.forEach(
        (register, value) -> {
          for (Kind kind : Kind.ALL) {
            Variable variable = new Variable(register, kind);
            if (live.get(variable.index())) {
              outputs.add(new Step.Operand(variable, value));
            }
          }
        });
    return outputs;
  }

  /** The JIT compilers trust a descriptor, so an object crosses only with its true type. */
  private static boolean hasType(Step.Operand operand) {
    return operand.variable().kind() != Kind.REFERENCE
        || (operand.value() instanceof Value.Reference object && object.exact());
  }

  private static String typeOf(Step.Operand operand) {
    return operand.value() instanceof Value.Reference object
        ? object.type()
        : operand.variable().kind().type.getDescriptor();
  }
}
