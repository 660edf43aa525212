package tapswarm.translator.classes;

import com.android.tools.smali.dexlib2.AnnotationVisibility;
import com.android.tools.smali.dexlib2.iface.Annotation;
import com.android.tools.smali.dexlib2.iface.AnnotationElement;
import com.android.tools.smali.dexlib2.iface.BasicAnnotation;
import com.android.tools.smali.dexlib2.iface.value.AnnotationEncodedValue;
import com.android.tools.smali.dexlib2.iface.value.ArrayEncodedValue;
import com.android.tools.smali.dexlib2.iface.value.EncodedValue;
import com.android.tools.smali.dexlib2.iface.value.EnumEncodedValue;
import java.util.Set;
import java.util.function.BiFunction;
import org.objectweb.asm.AnnotationVisitor;
import tapswarm.translator.apk.Hierarchy;
import tapswarm.translator.code.Constants;

/** Copies the annotations that the program itself wrote. */
record Annotations(Hierarchy hierarchy) {
  /** {@code start} takes an annotation's type and whether reflection sees it. */
  void copy(
      Set<? extends Annotation> annotations, BiFunction<String, Boolean, AnnotationVisitor> start) {
    for (Annotation annotation : annotations) {
      if (!SystemAnnotations.includes(annotation)) {
        boolean visible = annotation.getVisibility() == AnnotationVisibility.RUNTIME;
        copyElements(annotation, start.apply(annotation.getType(), visible));
      }
    }
  }

  void copyValue(String name, EncodedValue value, AnnotationVisitor out) {
    switch (value) {
      case EnumEncodedValue constant ->
          out.visitEnum(
              name, constant.getValue().getDefiningClass(), constant.getValue().getName());
      case AnnotationEncodedValue nested ->
          copyElements(nested, out.visitAnnotation(name, nested.getType()));
      case ArrayEncodedValue array -> {
        AnnotationVisitor items = out.visitArray(name);
        array.getValue().forEach(item -> copyValue(null, item, items));
        items.visitEnd();
      }
      default -> {
        Object constant = Constants.of(value, hierarchy);
        if (constant != null) {
          out.visit(name, constant);
        }
      }
    }
  }

  private void copyElements(BasicAnnotation annotation, AnnotationVisitor out) {
    for (AnnotationElement element : annotation.getElements()) {
      copyValue(element.getName(), element.getValue(), out);
    }
    out.visitEnd();
  }
}
