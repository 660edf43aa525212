package tapswarm.translator.code;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Which variables later code reads. This is how a constant gets its kinds: a zero that one path
 * reads as an int and another as null is stored as both.
 */
final class Liveness {
  private final ControlFlow flow;
  private final KindAnalysis kinds;
  private final BitSet[] before;

  Liveness(ControlFlow flow, KindAnalysis kinds, int registerCount, Budget budget) {
    this.flow = flow;
    this.kinds = kinds;
    int costOfSet = 1 + registerCount / 4;
    budget.spend((long) flow.size() * costOfSet);
    before = new BitSet[flow.size()];
    for (int index = 0; index < before.length; index++) {
      before[index] = new BitSet(0);
    }
    boolean changed = true;
    while (changed) {
      changed = false;
      for (int index = before.length - 1; index >= 0; index--) {
        if (kinds.step(index) != null) {
          int edges = 1 + flow.jumps(index).length + flow.handlers(index).size();
          budget.spend((long) edges * costOfSet);
          BitSet live = compute(index);
          changed |= !live.equals(before[index]);
          before[index] = live;
        }
      }
    }
  }

  /** The indexes of the variables that are live before an instruction. */
  BitSet before(int index) {
    return before[index];
  }

  /** An instruction that writes a register never jumps, so only the next one matters. */
  boolean isReadAfter(int index, Variable variable) {
    return before[index + 1].get(variable.index());
  }

  /** The locals that an instruction reads. A move reads only the kinds that are read after it. */
  List<Step.Operand> reads(int index) {
    Step step = kinds.step(index);
    List<Step.Operand> reads = new ArrayList<>(step.operands());
    if (step.source() != Step.NO_TARGET) {
      for (Kind kind : Kind.ALL) {
        if (isReadAfter(index, new Variable(step.target(), kind))) {
          reads.add(new Step.Operand(new Variable(step.source(), kind), step.result()));
        }
      }
    }
    reads.removeIf(read -> !read.needsLocal());
    return reads;
  }

  private BitSet compute(int index) {
    Step step = kinds.step(index);
    BitSet live = step.continues() ? (BitSet) before[index + 1].clone() : new BitSet();
    for (int target : flow.jumps(index)) {
      live.or(before[target]);
    }
    if (step.target() != Step.NO_TARGET) {
      int first = new Variable(step.target(), Kind.ALL[0]).index();
      live.clear(first, first + Kind.ALL.length);
    }
    for (Step.Operand read : reads(index)) {
      live.set(read.variable().index());
    }
    for (ControlFlow.Handler handler : flow.handlers(index)) {
      live.or(before[handler.start()]);
    }
    return live;
  }
}
