package tapswarm.runner.shadows;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.robolectric.shadow.api.Shadow;

/** Finds the native code behind a static method of the framework, past any shadow. */
final class NativeBindings {
  private NativeBindings() {}

  static MethodHandle find(Class<?> owner, String name) {
    String binding = Shadow.directNativeMethodName(owner.getName(), name);
    Method method =
        Stream.of(owner.getDeclaredMethods())
            .filter(declared -> declared.getName().equals(binding))
            .findFirst()
            .orElseThrow();
    method.setAccessible(true);
    try {
      return MethodHandles.lookup().unreflect(method);
    } catch (IllegalAccessException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
