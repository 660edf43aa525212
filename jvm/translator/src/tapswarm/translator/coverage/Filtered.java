package tapswarm.translator.coverage;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jacoco.core.internal.analysis.filter.IFilterOutput;
import org.jacoco.core.internal.analysis.filter.Replacements;
import org.objectweb.asm.tree.AbstractInsnNode;

/** What JaCoCo's filters take for a compiler's work in one method, and so leave uncounted. */
final class Filtered implements IFilterOutput {
  private final Set<AbstractInsnNode> ignored = new HashSet<>();
  private final Map<AbstractInsnNode, AbstractInsnNode> originals = new HashMap<>();

  @Override
  public void ignore(AbstractInsnNode first, AbstractInsnNode last) {
    for (AbstractInsnNode node = first; node != last; node = node.getNext()) {
      ignored.add(node);
    }
    ignored.add(last);
  }

  /** The copies of a finally block count as one. */
  @Override
  public void merge(AbstractInsnNode one, AbstractInsnNode other) {
    if (original(one) != original(other)) {
      originals.put(original(other), original(one));
    }
  }

  /** Branches are not counted, and a line that real code has run is covered whichever it took. */
  @Override
  public void replaceBranches(AbstractInsnNode source, Replacements replacements) {}

  /** The instruction that counts as run when this one runs, or null if none does. */
  AbstractInsnNode countedFor(AbstractInsnNode node) {
    AbstractInsnNode original = original(node);
    return ignored.contains(original) ? null : original;
  }

  private AbstractInsnNode original(AbstractInsnNode node) {
    AbstractInsnNode original = node;
    while (originals.containsKey(original)) {
      original = originals.get(original);
    }
    return original;
  }
}
