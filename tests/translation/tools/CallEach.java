package tools;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** {@code CLASS}: calls each of its public static methods, and prints what it gives or throws. */
public final class CallEach {
  private CallEach() {}

  public static void main(String[] arguments) throws ReflectiveOperationException {
    for (Method method : Class.forName(arguments[0]).getMethods()) {
      if (method.getDeclaringClass() != Object.class) {
        try {
          System.out.println(method.getName() + "=" + method.invoke(null));
        } catch (InvocationTargetException thrown) {
          System.out.println(method.getName() + "=" + thrown.getCause());
        }
      }
    }
  }
}
