package tapswarm.translator.coverage;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jacoco.core.internal.analysis.ClassAnalyzer;
import org.jacoco.core.internal.analysis.ClassCoverageImpl;
import org.jacoco.core.internal.analysis.StringPool;
import org.jacoco.core.internal.analysis.filter.Filters;
import org.jacoco.core.internal.analysis.filter.IFilter;
import org.jacoco.core.internal.analysis.filter.KotlinSMAP;
import org.jacoco.core.internal.flow.ClassProbesAdapter;
import org.jacoco.core.internal.flow.MethodProbesVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** The methods and lines of one class that JaCoCo counts, and which of them each probe proves. */
public final class ProbeMap {
  /** A line of an inline function, in the class that declares it. */
  record InlinedLine(String className, int line) {}

  /** {@code method} is an index into {@link #methods}, or -1 if the probe proves none. */
  record Probe(int method, Set<Integer> lines, Set<InlinedLine> inlined) {}

  final long id;
  final String name;
  String sourceFile;

  /** The lines of each method that counts. */
  final List<SortedSet<Integer>> methods = new ArrayList<>();

  /** The name and the descriptor of each of those, which tell it in another build. */
  final List<List<String>> methodNames = new ArrayList<>();

  final SortedSet<Integer> lines = new TreeSet<>();
  final List<Probe> probes = new ArrayList<>();

  private ProbeMap(long id, String name) {
    this.id = id;
    this.name = name;
  }

  static ProbeMap of(byte[] classFile, long id) {
    ClassReader reader = new ClassReader(classFile);
    ProbeMap map = new ProbeMap(id, reader.getClassName());
    Mapper mapper = map.new Mapper();
    reader.accept(new ClassProbesAdapter(mapper, false), 0);
    map.sourceFile = mapper.getSourceFileName();
    return map;
  }

  /** JaCoCo's analyser gathers what its filters ask about the class. The methods are done here. */
  private final class Mapper extends ClassAnalyzer {
    private final IFilter filters = Filters.all();

    Mapper() {
      super(new ClassCoverageImpl(name, id, false), null, new StringPool());
    }

    @Override
    public MethodProbesVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      return new ProbePaths() {
        @Override
        public void accept(MethodNode method, MethodVisitor probing) {
          super.accept(method, probing);
          Filtered filtered = new Filtered();
          filters.filter(method, Mapper.this, filtered);
          addMethod(List.of(name, descriptor), this, filtered);
        }
      };
    }

    private void addMethod(List<String> nameAndDescriptor, ProbePaths paths, Filtered filtered) {
      SortedSet<Integer> methodLines = countedLines(paths.lines.keySet(), paths, filtered);
      for (AbstractInsnNode last : paths.probes.values()) {
        List<AbstractInsnNode> path = paths.pathTo(last);
        SortedSet<Integer> proven = countedLines(path, paths, filtered);
        int method = proven.isEmpty() ? -1 : methods.size();
        probes.add(new Probe(method, proven.tailSet(0), inlinedLines(path, paths)));
      }
      if (!methodLines.isEmpty()) {
        methods.add(methodLines.tailSet(0));
        methodNames.add(nameAndDescriptor);
        lines.addAll(methods.getLast());
      }
    }

    /** Has -1 if an instruction without a line counts. */
    private SortedSet<Integer> countedLines(
        Iterable<AbstractInsnNode> nodes, ProbePaths paths, Filtered filtered) {
      SortedSet<Integer> lines = new TreeSet<>();
      for (AbstractInsnNode node : nodes) {
        AbstractInsnNode counted = filtered.countedFor(node);
        if (counted != null) {
          lines.add(paths.lines.get(counted));
        }
      }
      return lines;
    }

    /**
     * Kotlin gives inlined code lines beyond the file's end, and a table of where they are from.
     */
    private Set<InlinedLine> inlinedLines(List<AbstractInsnNode> path, ProbePaths paths) {
      if (getKotlinSMAP() == null) {
        return Set.of();
      }
      Set<InlinedLine> inlined = new HashSet<>();
      for (int line : new HashSet<>(path.stream().map(paths.lines::get).toList())) {
        for (KotlinSMAP.Mapping mapping : getKotlinSMAP().mappings()) {
          int offset = line - mapping.outputStartLine();
          boolean isIdentity =
              mapping.inputClassName().equals(name)
                  && mapping.inputStartLine() == mapping.outputStartLine();
          if (!isIdentity && offset >= 0 && offset < mapping.repeatCount()) {
            inlined.add(
                new InlinedLine(mapping.inputClassName(), mapping.inputStartLine() + offset));
          }
        }
      }
      return inlined;
    }
  }
}
