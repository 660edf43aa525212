package tapswarm.translator.code;

import static org.objectweb.asm.Opcodes.*;

import com.android.tools.smali.dexlib2.Opcode;
import com.android.tools.smali.dexlib2.ReferenceType;
import com.android.tools.smali.dexlib2.iface.Method;
import com.android.tools.smali.dexlib2.iface.reference.FieldReference;
import com.android.tools.smali.dexlib2.iface.reference.MethodHandleReference;
import com.android.tools.smali.dexlib2.iface.reference.MethodProtoReference;
import com.android.tools.smali.dexlib2.iface.reference.StringReference;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Type;
import tapswarm.translator.apk.Hierarchy;
import tapswarm.translator.apk.Names;

/** Says what each dex instruction of a method is in the JVM, given what its registers hold. */
final class Lowering {
  private static final Step NOTHING = Step.custom(List.of(), code -> {});

  private final ControlFlow flow;
  private final Hierarchy hierarchy;
  private final Calls calls;
  private final String returnType;

  Lowering(Method method, ControlFlow flow, Hierarchy hierarchy) {
    this.flow = flow;
    this.hierarchy = hierarchy;
    calls = new Calls(Names.internal(method.getDefiningClass()), hierarchy);
    returnType = method.getReturnType();
  }

  Step lower(int index, Registers registers) {
    Site site = new Site(flow, index, registers);
    Opcode opcode = site.opcode();
    if (opcode.odexOnly()) {
      throw new Untranslatable("it has the instruction " + opcode.name + ", which is no APK's");
    }
    if (opcode.referenceType == ReferenceType.FIELD) {
      return field(site);
    }
    if (opcode.referenceType == ReferenceType.METHOD) {
      return calls.method(site);
    }
    return switch (opcode) {
      // The instruction before a move-result stores its own result.
      case NOP, MOVE_RESULT, MOVE_RESULT_WIDE, MOVE_RESULT_OBJECT -> NOTHING;
      // The JVM has put the exception on the stack.
      case MOVE_EXCEPTION -> NOTHING.giving(site.a(), Value.OBJECT);
      case MOVE,
          MOVE_FROM16,
          MOVE_16,
          MOVE_WIDE,
          MOVE_WIDE_FROM16,
          MOVE_WIDE_16,
          MOVE_OBJECT,
          MOVE_OBJECT_FROM16,
          MOVE_OBJECT_16 ->
          Step.move(site.a(), site.b(), registers.get(site.b()));
      case CONST_4, CONST_16, CONST, CONST_HIGH16 ->
          Step.constant(site.a(), new Value.Constant(site.literal(), false));
      case CONST_WIDE_16, CONST_WIDE_32, CONST_WIDE, CONST_WIDE_HIGH16 ->
          Step.constant(site.a(), new Value.Constant(site.literal(), true));
      case CONST_STRING, CONST_STRING_JUMBO ->
          object(site, String.class, ((StringReference) site.reference()).getString());
      case CONST_CLASS -> classConstant(site);
      case CONST_METHOD_TYPE ->
          object(
              site,
              MethodType.class,
              Constants.methodType((MethodProtoReference) site.reference()));
      case CONST_METHOD_HANDLE ->
          object(
              site,
              MethodHandle.class,
              Constants.handle((MethodHandleReference) site.reference(), hierarchy));
      case RETURN_VOID, RETURN, RETURN_WIDE, RETURN_OBJECT -> returning(site).withoutSuccessor();
      case THROW -> Step.of(objectIn(site, site.a()), ATHROW).withoutSuccessor();
      case MONITOR_ENTER -> Step.of(objectIn(site, site.a()), MONITORENTER);
      case MONITOR_EXIT -> Step.of(objectIn(site, site.a()), MONITOREXIT);
      case CHECK_CAST ->
          typed(site, objectIn(site, site.a()), CHECKCAST).giving(site.a(), Value.of(site.type()));
      case INSTANCE_OF ->
          typed(site, objectIn(site, site.b()), INSTANCEOF).giving(site.a(), Value.INT);
      case NEW_INSTANCE -> typed(site, List.of(), NEW).giving(site.a(), Value.of(site.type()));
      case NEW_ARRAY -> ArrayAccess.create(site);
      case FILLED_NEW_ARRAY, FILLED_NEW_ARRAY_RANGE -> ArrayAccess.createFilled(site);
      case FILL_ARRAY_DATA -> ArrayAccess.fill(site);
      case ARRAY_LENGTH -> ArrayAccess.length(site);
      case AGET, AGET_WIDE, AGET_OBJECT, AGET_BOOLEAN, AGET_BYTE, AGET_CHAR, AGET_SHORT ->
          ArrayAccess.get(site);
      case APUT, APUT_WIDE, APUT_OBJECT, APUT_BOOLEAN, APUT_BYTE, APUT_CHAR, APUT_SHORT ->
          ArrayAccess.put(site);
      case GOTO, GOTO_16, GOTO_32 -> Branches.always(site);
      case IF_EQ, IF_NE, IF_LT, IF_GE, IF_GT, IF_LE -> Branches.comparing(site);
      case IF_EQZ, IF_NEZ, IF_LTZ, IF_GEZ, IF_GTZ, IF_LEZ -> Branches.comparingWithZero(site);
      case PACKED_SWITCH, SPARSE_SWITCH -> Branches.switching(site);
      case INVOKE_CUSTOM, INVOKE_CUSTOM_RANGE -> calls.callSite(site);
      default -> Arithmetic.lower(site);
    };
  }

  private Step returning(Site site) {
    if (site.opcode() == Opcode.RETURN_VOID) {
      if (!returnType.equals("V")) {
        throw new Untranslatable("it returns without its result");
      }
      return Step.of(List.of(), RETURN);
    }
    Kind kind = Kind.of(returnType);
    return Step.of(List.of(site.read(site.a(), kind)), kind.opcode(IRETURN));
  }

  private static Step field(Site site) {
    FieldReference field = (FieldReference) site.reference();
    String owner = Names.internal(field.getDefiningClass());
    String name = field.getName();
    String type = field.getType();
    boolean isStatic = site.opcode().isStaticFieldAccessor();
    boolean reads = site.opcode().setsRegister();
    List<Step.Operand> operands = new ArrayList<>(isStatic ? List.of() : objectIn(site, site.b()));
    if (!reads) {
      operands.add(site.read(site.a(), Kind.of(type)));
    }
    int opcode = isStatic ? (reads ? GETSTATIC : PUTSTATIC) : (reads ? GETFIELD : PUTFIELD);
    Step access = Step.of(operands, code -> code.visitFieldInsn(opcode, owner, name, type));
    return reads ? access.giving(site.a(), Value.of(type)) : access;
  }

  private static Step classConstant(Site site) {
    Type type = Type.getType(site.type());
    if (type.getSort() >= Type.ARRAY) {
      return object(site, Class.class, type);
    }
    // The JVM has no constant for a primitive's class.
    String box =
        switch (type.getSort()) {
          case Type.INT -> "Integer";
          case Type.CHAR -> "Character";
          default ->
              Character.toUpperCase(type.getClassName().charAt(0))
                  + type.getClassName().substring(1);
        };
    return Step.of(
            List.of(),
            code -> code.visitFieldInsn(GETSTATIC, "java/lang/" + box, "TYPE", "Ljava/lang/Class;"))
        .giving(site.a(), Value.OBJECT);
  }

  private static Step object(Site site, Class<?> type, Object constant) {
    return Step.of(List.of(), code -> Constants.pushObject(code, constant))
        .giving(site.a(), Value.of(type.descriptorString()));
  }

  private static Step typed(Site site, List<Step.Operand> operands, int opcode) {
    String type = Names.internal(site.type());
    return Step.of(operands, code -> code.visitTypeInsn(opcode, type));
  }

  private static List<Step.Operand> objectIn(Site site, int register) {
    return List.of(site.read(register, Kind.REFERENCE));
  }
}
