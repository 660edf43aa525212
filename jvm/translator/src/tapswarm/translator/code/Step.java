package tapswarm.translator.code;

import java.util.List;
import java.util.function.Consumer;

/**
 * One dex instruction with its kinds settled.
 *
 * @param operands what it reads
 * @param target the register that it writes, or {@link #NO_TARGET}
 * @param result what it produces, or null. A result without a target is dropped.
 * @param source for a move, the register that it copies; otherwise {@link #NO_TARGET}
 * @param continues whether the next instruction can follow it
 * @param body writes the JVM instructions, which leave the result on the stack. It is null for a
 *     constant and a move, which are written once for each kind that later code reads.
 */
record Step(
    List<Operand> operands,
    int target,
    Value result,
    int source,
    boolean continues,
    Consumer<Bytecode> body) {
  static final int NO_TARGET = -1;

  /** A variable that is read, and what is known of it there. */
  record Operand(Variable variable, Value value) {
    /** A known constant is pushed where it is used, so it needs no local. */
    boolean needsLocal() {
      return !(value instanceof Value.Constant);
    }
  }

  static Step constant(int target, Value.Constant value) {
    return new Step(List.of(), target, value, NO_TARGET, true, null);
  }

  static Step move(int target, int source, Value value) {
    return new Step(List.of(), target, value, source, true, null);
  }

  /** Pushes the operands in order, and then does the operation. */
  static Step of(List<Operand> operands, Consumer<Bytecode> operation) {
    return custom(
        operands,
        code -> {
          operands.forEach(code::load);
          operation.accept(code);
        });
  }

  static Step of(List<Operand> operands, int opcode) {
    return of(operands, code -> code.visitInsn(opcode));
  }

  /** The body pushes the operands itself. */
  static Step custom(List<Operand> operands, Consumer<Bytecode> body) {
    return new Step(operands, NO_TARGET, null, NO_TARGET, true, body);
  }

  Step giving(int register, Value value) {
    return new Step(operands, register, value, source, continues, body);
  }

  Step withoutSuccessor() {
    return new Step(operands, target, result, source, false, body);
  }

  /** The kind of what the body leaves on the stack. */
  Kind resultKind() {
    return result instanceof Value.Primitive primitive ? primitive.kind() : Kind.REFERENCE;
  }
}
