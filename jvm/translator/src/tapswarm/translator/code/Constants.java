package tapswarm.translator.code;

import static org.objectweb.asm.Opcodes.*;

import com.android.tools.smali.dexlib2.MethodHandleType;
import com.android.tools.smali.dexlib2.iface.reference.FieldReference;
import com.android.tools.smali.dexlib2.iface.reference.MethodHandleReference;
import com.android.tools.smali.dexlib2.iface.reference.MethodProtoReference;
import com.android.tools.smali.dexlib2.iface.reference.MethodReference;
import com.android.tools.smali.dexlib2.iface.value.*;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.InstructionAdapter;
import tapswarm.translator.apk.Hierarchy;
import tapswarm.translator.apk.Names;

/** Dex's constants as the JVM's. */
public final class Constants {
  /** A class file's string holds 65,535 bytes, and a character takes up to three. */
  public static final int MAX_STRING_LENGTH = 65_535 / 3;

  private Constants() {}

  /** The value as ASM takes it, or null if the JVM has no constant of its sort. */
  public static Object of(EncodedValue value, Hierarchy hierarchy) {
    return switch (value) {
      case BooleanEncodedValue flag -> flag.getValue();
      case ByteEncodedValue number -> number.getValue();
      case CharEncodedValue character -> character.getValue();
      case ShortEncodedValue number -> number.getValue();
      case IntEncodedValue number -> number.getValue();
      case LongEncodedValue number -> number.getValue();
      case FloatEncodedValue number -> number.getValue();
      case DoubleEncodedValue number -> number.getValue();
      case StringEncodedValue text -> text.getValue();
      case TypeEncodedValue type -> Type.getType(type.getValue());
      case MethodTypeEncodedValue type -> methodType(type.getValue());
      case MethodHandleEncodedValue handle -> handle(handle.getValue(), hierarchy);
      default -> null;
    };
  }

  /** Pushes a string, a class, a method type or a method handle. */
  public static void pushObject(MethodVisitor out, Object constant) {
    if (!(constant instanceof String text) || text.length() <= MAX_STRING_LENGTH) {
      out.visitLdcInsn(constant);
      return;
    }
    out.visitLdcInsn("");
    for (int start = 0; start < text.length(); start += MAX_STRING_LENGTH) {
      out.visitLdcInsn(text.substring(start, Math.min(text.length(), start + MAX_STRING_LENGTH)));
      callString(out, "concat", "(Ljava/lang/String;)Ljava/lang/String;");
    }
    callString(out, "intern", "()Ljava/lang/String;");
  }

  static void push(MethodVisitor out, Kind kind, long bits) {
    InstructionAdapter shortest = new InstructionAdapter(out);
    switch (kind) {
      case INT -> shortest.iconst((int) bits);
      case FLOAT -> shortest.fconst(Float.intBitsToFloat((int) bits));
      case LONG -> shortest.lconst(bits);
      case DOUBLE -> shortest.dconst(Double.longBitsToDouble(bits));
      case REFERENCE -> out.visitInsn(ACONST_NULL);
    }
  }

  static Type methodType(MethodProtoReference proto) {
    return Type.getMethodType(Names.descriptor(proto.getParameterTypes(), proto.getReturnType()));
  }

  static Handle handle(MethodHandleReference handle, Hierarchy hierarchy) {
    int tag =
        switch (handle.getMethodHandleType()) {
          case MethodHandleType.STATIC_PUT -> H_PUTSTATIC;
          case MethodHandleType.STATIC_GET -> H_GETSTATIC;
          case MethodHandleType.INSTANCE_PUT -> H_PUTFIELD;
          case MethodHandleType.INSTANCE_GET -> H_GETFIELD;
          case MethodHandleType.INVOKE_STATIC -> H_INVOKESTATIC;
          case MethodHandleType.INVOKE_INSTANCE -> H_INVOKEVIRTUAL;
          case MethodHandleType.INVOKE_CONSTRUCTOR -> H_NEWINVOKESPECIAL;
          case MethodHandleType.INVOKE_DIRECT -> H_INVOKESPECIAL;
          case MethodHandleType.INVOKE_INTERFACE -> H_INVOKEINTERFACE;
          default -> throw new Untranslatable("a method handle is of no known sort");
        };
    if (handle.getMemberReference() instanceof FieldReference field) {
      String owner = Names.internal(field.getDefiningClass());
      return new Handle(tag, owner, field.getName(), field.getType(), false);
    }
    MethodReference method = (MethodReference) handle.getMemberReference();
    String owner = Names.internal(method.getDefiningClass());
    boolean inInterface = tag == H_INVOKEINTERFACE || hierarchy.isInterface(owner);
    return new Handle(tag, owner, method.getName(), Names.descriptor(method), inInterface);
  }

  private static void callString(MethodVisitor out, String name, String descriptor) {
    out.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", name, descriptor, false);
  }
}
