package tapswarm.translator.classes;

import com.android.tools.smali.dexlib2.iface.Annotation;
import com.android.tools.smali.dexlib2.iface.AnnotationElement;
import com.android.tools.smali.dexlib2.iface.value.*;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tapswarm.translator.apk.Names;

/**
 * The annotations in {@code dalvik.annotation}, where dex keeps what the JVM has attributes for.
 */
final class SystemAnnotations {
  private static final String PREFIX = "Ldalvik/annotation/";

  private final Map<String, EncodedValue> values = new HashMap<>();

  SystemAnnotations(Set<? extends Annotation> annotations) {
    for (Annotation annotation : annotations) {
      if (includes(annotation)) {
        String type = annotation.getType();
        String name = type.substring(PREFIX.length(), type.length() - 1);
        for (AnnotationElement element : annotation.getElements()) {
          values.put(name + "." + element.getName(), element.getValue());
        }
      }
    }
  }

  static boolean includes(Annotation annotation) {
    return annotation.getType().startsWith(PREFIX);
  }

  /** An element by its annotation's name and its own, such as {@code InnerClass.name}, or null. */
  EncodedValue get(String element) {
    return values.get(element);
  }

  List<? extends EncodedValue> list(String element) {
    return get(element) instanceof ArrayEncodedValue array ? array.getValue() : List.of();
  }

  List<String> classNames(String element) {
    return list(element).stream().map(SystemAnnotations::className).toList();
  }

  /** The generic signature, which dex stores in pieces, or null. */
  String signature() {
    List<? extends EncodedValue> pieces = list("Signature.value");
    return pieces.isEmpty()
        ? null
        : pieces.stream().map(SystemAnnotations::text).collect(Collectors.joining());
  }

  static String text(EncodedValue value) {
    return value instanceof StringEncodedValue text ? text.getValue() : null;
  }

  static String className(EncodedValue value) {
    return value instanceof TypeEncodedValue type ? Names.internal(type.getValue()) : null;
  }

  static int flags(EncodedValue value) {
    return value instanceof IntEncodedValue number ? number.getValue() & ClassFile.JVM_FLAGS : 0;
  }
}
