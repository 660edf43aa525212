package tapswarm.translator.code;

import com.android.tools.smali.dexlib2.iface.MethodImplementation;
import com.android.tools.smali.dexlib2.iface.debug.DebugItem;
import com.android.tools.smali.dexlib2.iface.debug.LineNumber;
import java.util.Arrays;

/** The line that a phone's stack trace shows for each instruction. */
final class Lines {
  static final int NONE = -1;
  private static final int MAX_LINE = 65_535;

  private Lines() {}

  /**
   * Android shows an instruction's address where a method has no lines. R8 relies on that, and its
   * mapping file turns the addresses back into lines.
   */
  static int[] of(MethodImplementation code, ControlFlow flow, boolean orAddresses, Budget budget) {
    int[] lines = new int[flow.size()];
    int filled = 0;
    int current = NONE;
    boolean hasLines = false;
    for (DebugItem item : code.getDebugItems()) {
      budget.spend(Budget.INSTRUCTION);
      if (item instanceof LineNumber entry) {
        while (filled < lines.length && flow.address(filled) < entry.getCodeAddress()) {
          lines[filled++] = current;
        }
        if (filled == lines.length) {
          // R8 lets short methods share the table of a longer one.
          break;
        }
        current = representable(entry.getLineNumber());
        hasLines = true;
      }
    }
    Arrays.fill(lines, filled, lines.length, current);
    if (!hasLines && orAddresses) {
      Arrays.setAll(lines, index -> representable(flow.address(index)));
    }
    return lines;
  }

  private static int representable(int line) {
    return line >= 0 && line <= MAX_LINE ? line : NONE;
  }
}
