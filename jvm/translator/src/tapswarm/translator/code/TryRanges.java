package tapswarm.translator.code;

import static org.objectweb.asm.Opcodes.GOTO;
import static org.objectweb.asm.Opcodes.POP;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.Label;
import tapswarm.translator.apk.Names;

/**
 * A method's exception table. In dex only an instruction that can throw reaches a handler, and in
 * the JVM every instruction in a range does. So a range starts and ends at instructions that can
 * throw, and no jump leads into it: all that a handler reads is then set throughout the range.
 */
final class TryRanges {
  private static final int MAX_ENTRIES = 65_535;

  private final ControlFlow flow;
  private final Bytecode code;
  private final Map<Integer, Label> discardingEntries = new TreeMap<>();
  private List<ControlFlow.Handler> handlers = List.of();
  private Label start;
  private Label end;
  private int entries;

  TryRanges(ControlFlow flow, Bytecode code) {
    this.flow = flow;
    this.code = code;
  }

  /** Writes an instruction that can throw. */
  void cover(int index, Runnable write) {
    if (!flow.handlers(index).equals(handlers)) {
      close();
      handlers = flow.handlers(index);
      start = handlers.isEmpty() ? null : code.mark();
    }
    write.run();
    end = handlers.isEmpty() ? null : code.mark();
  }

  void close() {
    entries += handlers.size();
    if (entries > MAX_ENTRIES) {
      throw new Untranslatable("it has more exception handlers than the JVM allows");
    }
    for (ControlFlow.Handler handler : handlers) {
      String type = handler.type() == null ? null : Names.internal(handler.type());
      code.visitTryCatchBlock(start, end, entryOf(handler.start()), type);
    }
    handlers = List.of();
  }

  /** Ends the method with the entries of the handlers that do not take their exception. */
  void finish(int[] lines) {
    close();
    discardingEntries.forEach(
        (handler, entry) -> {
          code.visitLabel(entry);
          code.startLine(lines[handler]);
          code.visitInsn(POP);
          code.visitJumpInsn(GOTO, code.label(handler));
        });
  }

  private Label entryOf(int handler) {
    if (flow.takesException(handler)) {
      return code.label(handler);
    }
    return discardingEntries.computeIfAbsent(handler, unseen -> new Label());
  }
}
