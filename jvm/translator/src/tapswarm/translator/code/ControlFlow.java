package tapswarm.translator.code;

import com.android.tools.smali.dexlib2.Opcode;
import com.android.tools.smali.dexlib2.iface.ExceptionHandler;
import com.android.tools.smali.dexlib2.iface.MethodImplementation;
import com.android.tools.smali.dexlib2.iface.TryBlock;
import com.android.tools.smali.dexlib2.iface.instruction.Instruction;
import com.android.tools.smali.dexlib2.iface.instruction.OffsetInstruction;
import com.android.tools.smali.dexlib2.iface.instruction.SwitchElement;
import com.android.tools.smali.dexlib2.iface.instruction.SwitchPayload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** A method's instructions, numbered from 0, and the jumps and exception edges between them. */
final class ControlFlow {
  /** A catch clause. Its type is a descriptor, or null if it catches everything. */
  record Handler(String type, int start) {}

  private static final int[] NO_JUMPS = {};

  private final List<Instruction> instructions = new ArrayList<>();
  private final int[] addresses;
  private final int[][] jumps;
  private final List<List<Handler>> handlers;
  private final BitSet joins = new BitSet();
  private final Budget budget;

  ControlFlow(MethodImplementation code, Predicate<String> canBeThrown, Budget budget) {
    this.budget = budget;
    for (Instruction instruction : code.getInstructions()) {
      budget.spend(Budget.INSTRUCTION);
      instructions.add(instruction);
    }
    addresses = new int[size()];
    for (int index = 1; index < size(); index++) {
      addresses[index] = addresses[index - 1] + instruction(index - 1).getCodeUnits();
    }
    jumps = new int[size()][];
    for (int index = 0; index < size(); index++) {
      jumps[index] = findJumps(index);
      for (int target : jumps[index]) {
        joins.set(target);
      }
    }
    handlers = new ArrayList<>(Collections.nCopies(size(), List.of()));
    for (TryBlock<? extends ExceptionHandler> block : code.getTryBlocks()) {
      addHandlers(block, canBeThrown);
    }
  }

  int size() {
    return instructions.size();
  }

  Instruction instruction(int index) {
    if (index >= size()) {
      throw new Untranslatable("it runs past its last instruction");
    }
    return instructions.get(index);
  }

  int address(int index) {
    return addresses[index];
  }

  int[] jumps(int index) {
    return jumps[index];
  }

  /** The handlers that this instruction can reach, in the order in which they are tried. */
  List<Handler> handlers(int index) {
    return canThrow(index) ? handlers.get(index) : List.of();
  }

  /** Android's verifier gives monitor-exit no exception edge, and compilers rely on that. */
  boolean canThrow(int index) {
    Opcode opcode = instruction(index).getOpcode();
    return opcode.canThrow() && opcode != Opcode.MONITOR_EXIT;
  }

  /** Whether a jump or an exception leads to this instruction. */
  boolean isJoin(int index) {
    return joins.get(index);
  }

  /** Whether a switch continues here when none of its keys matches. */
  boolean followsSwitch(int index) {
    Opcode previous = index == 0 ? Opcode.NOP : instruction(index - 1).getOpcode();
    return previous == Opcode.PACKED_SWITCH || previous == Opcode.SPARSE_SWITCH;
  }

  boolean takesException(int index) {
    return instruction(index).getOpcode() == Opcode.MOVE_EXCEPTION;
  }

  /** The table that a switch or a fill-array-data points to. */
  <T> T payload(int index, Class<T> type) {
    Instruction payload = instruction(offsetTarget(index));
    if (!type.isInstance(payload)) {
      throw new Untranslatable("an instruction points to no table of its kind");
    }
    return type.cast(payload);
  }

  /** A switch's keys, each with the instruction that it leads to. */
  SortedMap<Integer, Integer> cases(int index) {
    SortedMap<Integer, Integer> cases = new TreeMap<>();
    for (SwitchElement element : payload(index, SwitchPayload.class).getSwitchElements()) {
      budget.spend(Budget.INSTRUCTION);
      cases.putIfAbsent(element.getKey(), indexAt(addresses[index] + element.getOffset()));
    }
    return cases;
  }

  private int[] findJumps(int index) {
    Instruction instruction = instruction(index);
    return switch (instruction.getOpcode()) {
      case PACKED_SWITCH, SPARSE_SWITCH ->
          cases(index).values().stream().mapToInt(Integer::intValue).distinct().toArray();
      case FILL_ARRAY_DATA -> NO_JUMPS;
      default ->
          instruction instanceof OffsetInstruction ? new int[] {offsetTarget(index)} : NO_JUMPS;
    };
  }

  private void addHandlers(
      TryBlock<? extends ExceptionHandler> block, Predicate<String> canBeThrown) {
    List<Handler> clauses = new ArrayList<>();
    for (ExceptionHandler clause : block.getExceptionHandlers()) {
      budget.spend(Budget.INSTRUCTION);
      String type = clause.getExceptionType();
      // Android passes over a clause whose class is missing, where the JVM would fail on it.
      if (type == null || canBeThrown.test(type)) {
        Handler handler = new Handler(type, indexAt(clause.getHandlerCodeAddress()));
        clauses.add(handler);
        joins.set(handler.start());
      }
    }
    int end = block.getStartCodeAddress() + block.getCodeUnitCount();
    int first = indexAt(block.getStartCodeAddress());
    for (int index = first; index < size() && addresses[index] < end; index++) {
      budget.spend(1 + clauses.size());
      handlers.set(index, clauses);
    }
  }

  private int offsetTarget(int index) {
    return indexAt(addresses[index] + ((OffsetInstruction) instruction(index)).getCodeOffset());
  }

  private int indexAt(int address) {
    int index = Arrays.binarySearch(addresses, address);
    if (index < 0) {
      throw new Untranslatable("it refers to address " + address + ", where no instruction starts");
    }
    return index;
  }
}
