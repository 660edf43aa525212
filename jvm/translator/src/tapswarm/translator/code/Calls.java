package tapswarm.translator.code;

import static org.objectweb.asm.Opcodes.*;

import com.android.tools.smali.dexlib2.iface.instruction.DualReferenceInstruction;
import com.android.tools.smali.dexlib2.iface.reference.CallSiteReference;
import com.android.tools.smali.dexlib2.iface.reference.MethodProtoReference;
import com.android.tools.smali.dexlib2.iface.reference.MethodReference;
import com.android.tools.smali.dexlib2.iface.value.EncodedValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import tapswarm.translator.apk.Hierarchy;
import tapswarm.translator.apk.Names;

/** The calls that one class makes, named so that the JVM finds the method that Android would. */
record Calls(String caller, Hierarchy hierarchy) {
  Step method(Site site) {
    MethodReference method = (MethodReference) site.reference();
    String owner = Names.internal(method.getDefiningClass());
    String name = method.getName();
    String descriptor =
        site.instruction() instanceof DualReferenceInstruction polymorphic
            ? Constants.methodType((MethodProtoReference) polymorphic.getReference2())
                .getDescriptor()
            : Names.descriptor(method);
    return switch (site.opcode()) {
      case INVOKE_STATIC, INVOKE_STATIC_RANGE ->
          invoke(site, INVOKESTATIC, owner, name, descriptor);
      case INVOKE_INTERFACE, INVOKE_INTERFACE_RANGE ->
          invoke(site, INVOKEINTERFACE, owner, name, descriptor);
      case INVOKE_SUPER, INVOKE_SUPER_RANGE ->
          invoke(site, INVOKESPECIAL, directSupertype(owner), name, descriptor);
      case INVOKE_DIRECT, INVOKE_DIRECT_RANGE -> {
        boolean constructs = name.equals(Names.CONSTRUCTOR);
        String declarer = constructs ? hierarchy.constructorOwner(owner, descriptor) : owner;
        yield invoke(site, INVOKESPECIAL, declarer, name, descriptor);
      }
      default -> invoke(site, INVOKEVIRTUAL, owner, name, descriptor);
    };
  }

  Step callSite(Site site) {
    CallSiteReference callSite = (CallSiteReference) site.reference();
    String name = callSite.getMethodName();
    String descriptor = Constants.methodType(callSite.getMethodProto()).getDescriptor();
    Handle bootstrap = Constants.handle(callSite.getMethodHandle(), hierarchy);
    List<Object> constants = new ArrayList<>();
    for (EncodedValue argument : callSite.getExtraArguments()) {
      Object constant = Constants.of(argument, hierarchy);
      if (constant == null) {
        throw new Untranslatable("a call site has an argument that the JVM cannot express");
      }
      constants.add(constant);
    }
    return call(
        site,
        false,
        descriptor,
        code -> code.visitInvokeDynamicInsn(name, descriptor, bootstrap, constants.toArray()));
  }

  /** An invoke-super may name any ancestor, or the caller itself. The JVM wants a direct one. */
  private String directSupertype(String named) {
    Hierarchy.Entry self = hierarchy.find(caller);
    if (!hierarchy.isInterface(named)) {
      return self.superclass();
    }
    if (self.interfaces().contains(named)) {
      return named;
    }
    return self.interfaces().stream()
        .filter(direct -> hierarchy.isSubtype(direct, named))
        .findFirst()
        .orElse(self.superclass());
  }

  private Step invoke(Site site, int opcode, String owner, String name, String descriptor) {
    boolean inInterface =
        opcode == INVOKEINTERFACE || (opcode != INVOKEVIRTUAL && hierarchy.isInterface(owner));
    return call(
        site,
        opcode != INVOKESTATIC,
        descriptor,
        code -> code.visitMethodInsn(opcode, owner, name, descriptor, inInterface));
  }

  private static Step call(
      Site site, boolean hasReceiver, String descriptor, Consumer<Bytecode> call) {
    int[] registers = site.arguments();
    List<Step.Operand> operands = new ArrayList<>();
    int position = 0;
    for (Kind kind : parameterKinds(hasReceiver, descriptor)) {
      if (position >= registers.length) {
        throw new Untranslatable("a call has too few arguments");
      }
      operands.add(site.read(registers[position], kind));
      position += kind.type.getSize();
    }
    Step step = Step.of(operands, call);
    String result = Type.getReturnType(descriptor).getDescriptor();
    return result.equals("V") ? step : step.giving(site.resultRegister(), Value.of(result));
  }

  private static List<Kind> parameterKinds(boolean hasReceiver, String descriptor) {
    List<Kind> kinds = new ArrayList<>();
    if (hasReceiver) {
      kinds.add(Kind.REFERENCE);
    }
    for (Type parameter : Type.getArgumentTypes(descriptor)) {
      kinds.add(
          parameter.getSort() >= Type.ARRAY ? Kind.REFERENCE : Kind.of(parameter.getDescriptor()));
    }
    return kinds;
  }
}
