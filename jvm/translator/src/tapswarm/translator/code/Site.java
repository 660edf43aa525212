package tapswarm.translator.code;

import com.android.tools.smali.dexlib2.Opcode;
import com.android.tools.smali.dexlib2.iface.instruction.*;
import com.android.tools.smali.dexlib2.iface.reference.Reference;
import com.android.tools.smali.dexlib2.iface.reference.TypeReference;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A dex instruction and the registers before it. The format calls its registers A, B and C. */
record Site(ControlFlow flow, int index, Registers registers) {
  Instruction instruction() {
    return flow.instruction(index);
  }

  Opcode opcode() {
    return instruction().getOpcode();
  }

  int a() {
    return ((OneRegisterInstruction) instruction()).getRegisterA();
  }

  int b() {
    return ((TwoRegisterInstruction) instruction()).getRegisterB();
  }

  int c() {
    return ((ThreeRegisterInstruction) instruction()).getRegisterC();
  }

  long literal() {
    return ((WideLiteralInstruction) instruction()).getWideLiteral();
  }

  Reference reference() {
    return ((ReferenceInstruction) instruction()).getReference();
  }

  String type() {
    return ((TypeReference) reference()).getType();
  }

  Step.Operand read(int register, Kind kind) {
    return registers.read(register, kind);
  }

  /** The registers of a call or a filled-new-array. */
  int[] arguments() {
    if (instruction() instanceof RegisterRangeInstruction range) {
      int first = range.getStartRegister();
      return IntStream.range(first, first + range.getRegisterCount()).toArray();
    }
    FiveRegisterInstruction list = (FiveRegisterInstruction) instruction();
    int[] all = {
      list.getRegisterC(),
      list.getRegisterD(),
      list.getRegisterE(),
      list.getRegisterF(),
      list.getRegisterG()
    };
    return Arrays.copyOf(all, list.getRegisterCount());
  }

  /** The register in which a move-result after this instruction keeps its result. */
  int resultRegister() {
    Instruction next = flow.instruction(index + 1);
    return switch (next.getOpcode()) {
      case MOVE_RESULT, MOVE_RESULT_WIDE, MOVE_RESULT_OBJECT ->
          ((OneRegisterInstruction) next).getRegisterA();
      default -> Step.NO_TARGET;
    };
  }
}
