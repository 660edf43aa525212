package tapswarm.translator.apk;

import com.android.tools.smali.dexlib2.iface.reference.MethodReference;
import java.util.List;

/** Dex's names and descriptors, and the JVM's forms of them. */
public final class Names {
  public static final String CONSTRUCTOR = "<init>";
  public static final String CLASS_INITIALIZER = "<clinit>";
  public static final String OBJECT = "java/lang/Object";

  private static final int MAX_LENGTH = 4096;
  private static final int MAX_DIMENSIONS = 255;
  private static final int NO_BREAK_SPACE = 0xa0;

  private Names() {}

  /** {@code La/B;} gives {@code a/B}. An array keeps its descriptor. */
  public static String internal(String type) {
    return type.startsWith("L") ? type.substring(1, type.length() - 1) : type;
  }

  public static String descriptor(MethodReference method) {
    return descriptor(method.getParameterTypes(), method.getReturnType());
  }

  public static String descriptor(List<? extends CharSequence> parameters, String result) {
    return "(" + String.join("", parameters) + ")" + result;
  }

  /** {@code a/b/C} gives {@code a/b}. */
  public static String packageOf(String className) {
    return className.substring(0, Math.max(0, className.lastIndexOf('/')));
  }

  static boolean isType(String type) {
    int dimensions = 0;
    while (type.startsWith("[", dimensions)) {
      dimensions++;
    }
    if (dimensions > MAX_DIMENSIONS || type.length() > MAX_LENGTH) {
      return false;
    }
    if (type.length() == dimensions + 1) {
      return (dimensions == 0 ? "VZBCSIJFD" : "ZBCSIJFD").indexOf(type.charAt(dimensions)) >= 0;
    }
    if (!type.startsWith("L", dimensions) || !type.endsWith(";")) {
      return false;
    }
    for (String part : type.substring(dimensions + 1, type.length() - 1).split("/", -1)) {
      if (!isSimpleName(part)) {
        return false;
      }
    }
    return true;
  }

  static boolean isMethodName(String name) {
    return name.equals(CONSTRUCTOR) || name.equals(CLASS_INITIALIZER) || isSimpleName(name);
  }

  /** Dex's rule. It is stricter than the JVM's, so no name needs changing, and none is a path. */
  static boolean isSimpleName(String name) {
    return !name.isEmpty()
        && name.length() <= MAX_LENGTH
        && name.codePoints().allMatch(Names::isNameCharacter);
  }

  private static boolean isNameCharacter(int point) {
    return point < NO_BREAK_SPACE
        ? Character.isLetterOrDigit(point) || "$-_ ".indexOf(point) >= 0
        : Character.getType(point) != Character.SURROGATE;
  }
}
