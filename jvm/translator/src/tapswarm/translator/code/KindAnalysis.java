package tapswarm.translator.code;

import java.util.BitSet;

/** Follows values forward through a method, to settle the kinds in every reachable instruction. */
final class KindAnalysis {
  private final ControlFlow flow;
  private final Lowering lowering;
  private final Budget budget;
  private final int registerCount;
  private final Step[] steps;
  private final Registers[] atJoins;
  private final BitSet pending = new BitSet();
  private final BitSet dropsReference = new BitSet();

  KindAnalysis(
      ControlFlow flow, Lowering lowering, Registers atEntry, int registerCount, Budget budget) {
    this.flow = flow;
    this.lowering = lowering;
    this.budget = budget;
    this.registerCount = registerCount;
    steps = new Step[flow.size()];
    atJoins = new Registers[flow.size()];
    jump(0, atEntry);
    for (int start = 0; start >= 0; start = pending.nextSetBit(0)) {
      pending.clear(start);
      walk(start);
    }
  }

  /** Null for an instruction that nothing reaches. */
  Step step(int index) {
    return steps[index];
  }

  /** Whether this instruction puts a zero in a register that held an object. */
  boolean dropsReference(int index) {
    return dropsReference.get(index);
  }

  private void walk(int start) {
    Registers registers = new Registers(atJoins[start]);
    for (int index = start; ; index++) {
      budget.spend(Budget.INSTRUCTION);
      Step step = lowering.lower(index, registers);
      steps[index] = step;
      // An instruction that throws has not written its result.
      for (ControlFlow.Handler handler : flow.handlers(index)) {
        reach(handler.start(), registers);
      }
      if (step.target() != Step.NO_TARGET) {
        boolean heldObject = registers.get(step.target()) instanceof Value.Reference;
        dropsReference.set(index, heldObject && step.result().isNull());
        registers.set(step.target(), step.result());
      }
      for (int target : flow.jumps(index)) {
        jump(target, registers);
      }
      if (!step.continues()) {
        return;
      }
      if (flow.isJoin(index + 1) || flow.takesException(index + 1)) {
        jump(index + 1, registers);
        return;
      }
    }
  }

  private void jump(int index, Registers registers) {
    if (flow.takesException(index)) {
      throw new Untranslatable("it reaches a move-exception without an exception");
    }
    reach(index, registers);
  }

  private void reach(int index, Registers registers) {
    budget.spend(1 + registerCount);
    if (atJoins[index] == null) {
      atJoins[index] = new Registers(registers);
      pending.set(index);
    } else if (atJoins[index].merge(registers)) {
      pending.set(index);
    }
  }
}
