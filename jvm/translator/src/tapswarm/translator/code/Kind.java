package tapswarm.translator.code;

import org.objectweb.asm.Type;

/** The five kinds of value that the JVM tells apart, and that a dex register does not. */
enum Kind {
  INT(Type.INT_TYPE),
  FLOAT(Type.FLOAT_TYPE),
  LONG(Type.LONG_TYPE),
  DOUBLE(Type.DOUBLE_TYPE),
  REFERENCE(Type.getType(Object.class));

  static final Kind[] ALL = values();

  final Type type;

  Kind(Type type) {
    this.type = type;
  }

  static Kind of(CharSequence descriptor) {
    return switch (descriptor.charAt(0)) {
      case 'Z', 'B', 'C', 'S', 'I' -> INT;
      case 'F' -> FLOAT;
      case 'J' -> LONG;
      case 'D' -> DOUBLE;
      case 'L', '[' -> REFERENCE;
      default -> throw new Untranslatable("a value has the type " + descriptor);
    };
  }

  boolean isWide() {
    return type.getSize() == 2;
  }

  /** This kind's form of an instruction that is named by its form for ints, such as ILOAD. */
  int opcode(int intOpcode) {
    return type.getOpcode(intOpcode);
  }
}
