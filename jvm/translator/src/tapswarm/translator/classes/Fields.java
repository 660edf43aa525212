package tapswarm.translator.classes;

import static org.objectweb.asm.Opcodes.*;

import com.android.tools.smali.dexlib2.iface.ClassDef;
import com.android.tools.smali.dexlib2.iface.Field;
import com.android.tools.smali.dexlib2.iface.value.EncodedValue;
import com.android.tools.smali.dexlib2.util.EncodedValueUtils;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;
import tapswarm.translator.apk.Hierarchy;
import tapswarm.translator.apk.Names;
import tapswarm.translator.code.Constants;

/** A class's fields, and their first values. */
final class Fields {
  private Fields() {}

  /** Returns the start of a class initializer, for the values that no attribute can hold. */
  static MethodNode add(ClassDef definition, Hierarchy hierarchy, ClassNode out) {
    MethodNode assignments = new MethodNode(ACC_STATIC, Names.CLASS_INITIALIZER, "()V", null, null);
    for (Field field : definition.getFields()) {
      Object value = initialValue(field, hierarchy);
      boolean needsCode = value != null && !fitsAttribute(value);
      if (needsCode) {
        Constants.pushObject(assignments, value);
        assignments.visitFieldInsn(PUTSTATIC, out.name, field.getName(), field.getType());
      }
      FieldVisitor copy =
          out.visitField(
              field.getAccessFlags() & ClassFile.JVM_FLAGS,
              field.getName(),
              field.getType(),
              new SystemAnnotations(field.getAnnotations()).signature(),
              needsCode ? null : value);
      new Annotations(hierarchy).copy(field.getAnnotations(), copy::visitAnnotation);
    }
    return assignments;
  }

  private static Object initialValue(Field field, Hierarchy hierarchy) {
    EncodedValue encoded = field.getInitialValue();
    Object value = encoded == null ? null : Constants.of(encoded, hierarchy);
    // dexlib2 takes a negative zero for a default too.
    boolean isReal = value instanceof Float || value instanceof Double;
    return value == null || (!isReal && EncodedValueUtils.isDefaultValue(encoded)) ? null : value;
  }

  private static boolean fitsAttribute(Object value) {
    if (value instanceof String text) {
      return text.length() <= Constants.MAX_STRING_LENGTH;
    }
    return value instanceof Number || value instanceof Boolean || value instanceof Character;
  }

  /**
   * Android lets all of a class's methods write its final fields, and the JVM only initializers.
   */
  static void allowLateWrites(ClassNode out) {
    Set<String> writtenLate = new HashSet<>();
    for (MethodNode method : out.methods) {
      for (AbstractInsnNode instruction : method.instructions) {
        int opcode = instruction.getOpcode();
        String initializer = opcode == PUTSTATIC ? Names.CLASS_INITIALIZER : Names.CONSTRUCTOR;
        if ((opcode == PUTSTATIC || opcode == PUTFIELD)
            && !method.name.equals(initializer)
            && instruction instanceof FieldInsnNode write
            && write.owner.equals(out.name)) {
          writtenLate.add(write.name + ":" + write.desc);
        }
      }
    }
    for (FieldNode field : out.fields) {
      if (writtenLate.contains(field.name + ":" + field.desc)) {
        field.access &= ~ACC_FINAL;
      }
    }
  }
}
