package tapswarm.translator.classes;

import static org.objectweb.asm.Opcodes.*;

import com.android.tools.smali.dexlib2.AccessFlags;
import com.android.tools.smali.dexlib2.dexbacked.DexBackedMethod;
import com.android.tools.smali.dexlib2.iface.Annotation;
import com.android.tools.smali.dexlib2.iface.AnnotationElement;
import com.android.tools.smali.dexlib2.iface.value.AnnotationEncodedValue;
import com.android.tools.smali.dexlib2.iface.value.EncodedValue;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.tree.MethodNode;
import tapswarm.translator.apk.Names;

/** All of a method but its code. */
final class Methods {
  private Methods() {}

  static MethodNode declare(
      DexBackedMethod method, SystemAnnotations ofClass, Annotations annotations) {
    SystemAnnotations system = new SystemAnnotations(method.getAnnotations());
    MethodNode out =
        new MethodNode(
            flags(method),
            method.getName(),
            Names.descriptor(method),
            system.signature(),
            system.classNames("Throws.value").toArray(String[]::new));
    annotations.copy(method.getAnnotations(), out::visitAnnotation);
    nameParameters(system, out);
    annotateParameters(method, annotations, out);
    if (ofClass.get("AnnotationDefault.value") instanceof AnnotationEncodedValue defaults) {
      for (AnnotationElement element : defaults.getElements()) {
        if (element.getName().equals(out.name)) {
          AnnotationVisitor value = out.visitAnnotationDefault();
          annotations.copyValue(null, element.getValue(), value);
          value.visitEnd();
        }
      }
    }
    return out;
  }

  /** The code of a synchronized method takes the lock itself. Only reflection needs the flag. */
  private static int flags(DexBackedMethod method) {
    boolean declaredSynchronized = AccessFlags.DECLARED_SYNCHRONIZED.isSet(method.getAccessFlags());
    return (method.getAccessFlags() & ClassFile.JVM_FLAGS)
        | (declaredSynchronized ? ACC_SYNCHRONIZED : 0);
  }

  private static void nameParameters(SystemAnnotations system, MethodNode out) {
    List<? extends EncodedValue> names = system.list("MethodParameters.names");
    List<? extends EncodedValue> flags = system.list("MethodParameters.accessFlags");
    for (int index = 0; index < Math.min(names.size(), flags.size()); index++) {
      out.visitParameter(
          SystemAnnotations.text(names.get(index)), SystemAnnotations.flags(flags.get(index)));
    }
  }

  private static void annotateParameters(
      DexBackedMethod method, Annotations annotations, MethodNode out) {
    List<? extends Set<? extends Annotation>> parameters = method.getParameterAnnotations();
    int count = Math.min(parameters.size(), method.getParameterTypes().size());
    out.visitAnnotableParameterCount(count, true);
    out.visitAnnotableParameterCount(count, false);
    for (int index = 0; index < count; index++) {
      int parameter = index;
      annotations.copy(
          parameters.get(index),
          (type, visible) -> out.visitParameterAnnotation(parameter, type, visible));
    }
  }
}
