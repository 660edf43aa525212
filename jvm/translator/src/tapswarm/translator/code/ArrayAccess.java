package tapswarm.translator.code;

import static org.objectweb.asm.Opcodes.*;

import com.android.tools.smali.dexlib2.iface.instruction.formats.ArrayPayload;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.InstructionAdapter;

/** Array instructions. Dex gives only an element's size, so the array's type says the rest. */
final class ArrayAccess {
  /** Longer tables are unpacked from strings, to spare the JVM's 64 KB for a method. */
  private static final int MAX_STORED_SINGLY = 16;

  private static final int ELEMENTS_PER_STRING = Constants.MAX_STRING_LENGTH / Long.BYTES;

  /** An array that can only be null has no type, but the outcome is certain. */
  private static final Step THROW_NULL_POINTER =
      Step.of(
              List.of(),
              code -> {
                code.visitInsn(ACONST_NULL);
                code.visitInsn(ATHROW);
              })
          .withoutSuccessor();

  private ArrayAccess() {}

  static Step create(Site site) {
    Type element = elementOf(site.type());
    return Step.of(List.of(site.read(site.b(), Kind.INT)), code -> newArray(code, element))
        .giving(site.a(), Value.of(site.type()));
  }

  static Step createFilled(Site site) {
    Type element = elementOf(site.type());
    Kind kind = Kind.of(element.getDescriptor());
    List<Step.Operand> items =
        Arrays.stream(site.arguments()).mapToObj(register -> site.read(register, kind)).toList();
    return Step.custom(
            items,
            code -> {
              code.push(items.size());
              newArray(code, element);
              for (int position = 0; position < items.size(); position++) {
                code.visitInsn(DUP);
                code.push(position);
                code.load(items.get(position));
                code.visitInsn(element.getOpcode(IASTORE));
              }
            })
        .giving(site.resultRegister(), Value.of(site.type()));
  }

  static Step length(Site site) {
    Step.Operand array = site.read(site.b(), Kind.REFERENCE);
    if (array.value().isNull()) {
      return THROW_NULL_POINTER;
    }
    shapeOf(array);
    return Step.of(List.of(array), ARRAYLENGTH).giving(site.a(), Value.INT);
  }

  static Step get(Site site) {
    Step.Operand array = site.read(site.b(), Kind.REFERENCE);
    if (array.value().isNull()) {
      return THROW_NULL_POINTER;
    }
    return Step.of(
            List.of(array, site.read(site.c(), Kind.INT)), elementOf(array).getOpcode(IALOAD))
        .giving(site.a(), shapeOf(array).element());
  }

  static Step put(Site site) {
    Step.Operand array = site.read(site.b(), Kind.REFERENCE);
    if (array.value().isNull()) {
      return THROW_NULL_POINTER;
    }
    Type element = elementOf(array);
    Step.Operand item = site.read(site.a(), Kind.of(element.getDescriptor()));
    return Step.of(List.of(array, site.read(site.c(), Kind.INT), item), element.getOpcode(IASTORE));
  }

  static Step fill(Site site) {
    Step.Operand array = site.read(site.a(), Kind.REFERENCE);
    if (array.value().isNull()) {
      return THROW_NULL_POINTER;
    }
    Type element = elementOf(array);
    ArrayPayload table = site.flow().payload(site.index(), ArrayPayload.class);
    List<Number> items = table.getArrayElements();
    if (!items.isEmpty() && table.getElementWidth() != widthOf(element)) {
      throw new Untranslatable("it fills an array from a table of another type");
    }
    boolean singly = items.size() <= MAX_STORED_SINGLY || element.getSort() == Type.BOOLEAN;
    return Step.custom(
        List.of(array),
        code -> {
          if (singly) {
            storeSingly(code, array, element, items);
          } else {
            unpack(code, array, element, items);
          }
        });
  }

  private static void storeSingly(
      Bytecode code, Step.Operand array, Type element, List<Number> items) {
    Kind kind = Kind.of(element.getDescriptor());
    // From the end, so that an array that is too short stays untouched, as on Android.
    for (int position = items.size() - 1; position >= 0; position--) {
      code.load(array);
      code.push(position);
      Constants.push(code, kind, items.get(position).longValue());
      code.visitInsn(element.getOpcode(IASTORE));
    }
  }

  /** Writes {@code ByteBuffer.wrap("...".getBytes(ISO_8859_1)).asIntBuffer().get(array, ...)}. */
  private static void unpack(Bytecode code, Step.Operand array, Type element, List<Number> items) {
    String primitive = element.getClassName();
    String view = Character.toUpperCase(primitive.charAt(0)) + primitive.substring(1) + "Buffer";
    String buffer = "java/nio/" + view;
    String charset = "Ljava/nio/charset/Charset;";
    InstructionAdapter out = new InstructionAdapter(code);
    for (int start = 0; start < items.size(); start += ELEMENTS_PER_STRING) {
      List<Number> part = items.subList(start, Math.min(items.size(), start + ELEMENTS_PER_STRING));
      out.aconst(pack(part, widthOf(element)));
      out.getstatic("java/nio/charset/StandardCharsets", "ISO_8859_1", charset);
      out.invokevirtual("java/lang/String", "getBytes", "(" + charset + ")[B", false);
      out.invokestatic("java/nio/ByteBuffer", "wrap", "([B)Ljava/nio/ByteBuffer;", false);
      if (element.getSort() != Type.BYTE) {
        out.invokevirtual("java/nio/ByteBuffer", "as" + view, "()L" + buffer + ";", false);
      }
      code.load(array);
      code.push(start);
      code.push(part.size());
      out.invokevirtual(buffer, "get", "([" + element + "II)L" + buffer + ";", false);
      out.pop();
    }
  }

  private static String pack(List<Number> items, int width) {
    ByteBuffer bytes = ByteBuffer.allocate(items.size() * width);
    for (Number item : items) {
      for (int shift = (width - 1) * Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
        bytes.put((byte) (item.longValue() >> shift));
      }
    }
    return new String(bytes.array(), StandardCharsets.ISO_8859_1);
  }

  private static int widthOf(Type element) {
    return switch (element.getSort()) {
      case Type.BOOLEAN, Type.BYTE -> Byte.BYTES;
      case Type.CHAR, Type.SHORT -> Short.BYTES;
      case Type.INT, Type.FLOAT -> Integer.BYTES;
      case Type.LONG, Type.DOUBLE -> Long.BYTES;
      default -> throw new Untranslatable("it fills an array of objects from a table");
    };
  }

  private static void newArray(Bytecode code, Type element) {
    new InstructionAdapter(code).newarray(element);
  }

  private static Type elementOf(String arrayType) {
    if (!arrayType.startsWith("[")) {
      throw new Untranslatable("it makes an array of the type " + arrayType);
    }
    return Type.getType(arrayType.substring(1));
  }

  private static Type elementOf(Step.Operand array) {
    return elementOf(shapeOf(array).type());
  }

  private static Value.Reference shapeOf(Step.Operand array) {
    if (array.value() instanceof Value.Reference shape && shape.isArray()) {
      return shape;
    }
    throw new Untranslatable(
        "register v" + array.variable().register() + " is used as an array, and may hold none");
  }
}
