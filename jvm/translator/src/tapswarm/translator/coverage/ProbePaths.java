package tapswarm.translator.coverage;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jacoco.core.internal.flow.IFrame;
import org.jacoco.core.internal.flow.LabelInfo;
import org.jacoco.core.internal.flow.MethodProbesVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The instructions of one method that each probe proves to have run. JaCoCo puts a probe on every
 * edge into an instruction that has several, so the way back from a probe to the one before is
 * unique. Its own analyser could only tell this by a whole run for each probe.
 */
class ProbePaths extends MethodProbesVisitor {
  /** The line of every instruction, or -1. */
  final Map<AbstractInsnNode, Integer> lines = new IdentityHashMap<>();

  /** For each probe's number, the last instruction before it. */
  final Map<Integer, AbstractInsnNode> probes = new TreeMap<>();

  private final Map<AbstractInsnNode, AbstractInsnNode> predecessors = new IdentityHashMap<>();
  private final Map<Label, AbstractInsnNode> jumpsWithoutProbe = new HashMap<>();
  private AbstractInsnNode current;
  private AbstractInsnNode fallingThrough;

  @Override
  public void accept(MethodNode method, MethodVisitor probing) {
    method.tryCatchBlocks.forEach(block -> block.accept(probing));
    int line = -1;
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof LineNumberNode start) {
        line = start.line;
      } else if (node.getOpcode() >= 0) {
        lines.put(node, line);
        predecessors.put(node, fallingThrough);
        current = node;
        fallingThrough = node;
      }
      node.accept(probing);
    }
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof LabelNode label && jumpsWithoutProbe.containsKey(label.getLabel())) {
        predecessors.put(instructionAt(label), jumpsWithoutProbe.get(label.getLabel()));
      }
    }
  }

  /** The instructions that have run if this one has, back to the probe before it. */
  List<AbstractInsnNode> pathTo(AbstractInsnNode last) {
    List<AbstractInsnNode> path = new ArrayList<>();
    for (AbstractInsnNode node = last;
        node != null && path.size() < lines.size();
        node = predecessors.get(node)) {
      path.add(node);
    }
    return path;
  }

  @Override
  public void visitLabel(Label label) {
    if (!LabelInfo.isSuccessor(label)) {
      fallingThrough = null;
    }
  }

  @Override
  public void visitProbe(int probe) {
    probes.put(probe, current);
    fallingThrough = null;
  }

  @Override
  public void visitInsnWithProbe(int opcode, int probe) {
    probes.put(probe, current);
  }

  @Override
  public void visitJumpInsnWithProbe(int opcode, Label target, int probe, IFrame frame) {
    probes.put(probe, current);
  }

  @Override
  public void visitJumpInsn(int opcode, Label target) {
    jumpsWithoutProbe.put(target, current);
  }

  @Override
  public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... targets) {
    visitLookupSwitchInsnWithProbes(otherwise, null, targets, null);
  }

  @Override
  public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] targets) {
    visitLookupSwitchInsnWithProbes(otherwise, keys, targets, null);
  }

  @Override
  public void visitTableSwitchInsnWithProbes(
      int min, int max, Label otherwise, Label[] targets, IFrame frame) {
    visitLookupSwitchInsnWithProbes(otherwise, null, targets, frame);
  }

  @Override
  public void visitLookupSwitchInsnWithProbes(
      Label otherwise, int[] keys, Label[] targets, IFrame frame) {
    addCase(otherwise);
    for (Label target : targets) {
      addCase(target);
    }
  }

  private void addCase(Label target) {
    if (LabelInfo.isMultiTarget(target)) {
      probes.put(LabelInfo.getProbeId(target), current);
    } else {
      jumpsWithoutProbe.put(target, current);
    }
  }

  private static AbstractInsnNode instructionAt(LabelNode label) {
    AbstractInsnNode node = label;
    while (node.getOpcode() < 0) {
      node = node.getNext();
    }
    return node;
  }
}
