package tapswarm.runner.launch;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.robolectric.android.AndroidSdkShadowMatcher;
import org.robolectric.internal.bytecode.Interceptors;
import org.robolectric.internal.bytecode.ShadowMap;
import org.robolectric.internal.bytecode.ShadowWrangler;
import tapswarm.boot.VirtualTime;

/**
 * Binds the framework's methods to their shadows. A native method that has none gives null, which
 * is remembered so that the app is not blamed for using it.
 */
public final class NativeStubs extends ShadowWrangler {
  private record Call(String missing, long at) {}

  /** The framework's other native methods only serve the framework, which expects their nulls. */
  private static final Pattern FOR_APPS =
      Pattern.compile("android\\.(drm|graphics|hardware|media|mtp|opengl|renderscript)\\..*");

  /** The clock all but stands still while a thread is at work on one thing. */
  private static final long SAME_MOMENT_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  /** Native methods whose zero no phone would give. */
  private static final Map<String, Integer> CONSTANTS =
      Map.of(
          "android.media.AudioSystem.getPrimaryOutputSamplingRate",
          48_000,
          "android.media.AudioSystem.getPrimaryOutputFrameCount",
          256);

  private static final ThreadLocal<Call> LAST = new ThreadLocal<>();

  NativeStubs(ShadowMap shadows, Interceptors interceptors) {
    super(
        shadows, new AndroidSdkShadowMatcher(FrameworkSandbox.API_LEVEL), interceptors, List.of());
  }

  /** The missing part of Android that has just given the calling thread a null, if one has. */
  public static Optional<String> justGaveNull() {
    return Optional.ofNullable(LAST.get())
        .filter(call -> VirtualTime.now() - call.at < SAME_MOMENT_NANOS)
        .map(Call::missing);
  }

  private static Object giveNull(String missing) {
    LAST.set(new Call(missing, VirtualTime.now()));
    return null;
  }

  @Override
  public MethodHandle findShadowMethodHandle(
      Class<?> owner, String name, MethodType type, boolean isStatic, boolean isNative)
      throws IllegalAccessException {
    String method = owner.getName() + "." + name;
    if (method.equals("android.app.SystemServiceRegistry.onServiceNotFound")) {
      return givingNull("A system service", type);
    }
    MethodHandle shadow = super.findShadowMethodHandle(owner, name, type, isStatic, isNative);
    if (shadow == null && CONSTANTS.containsKey(method)) {
      return MethodHandles.constant(int.class, CONSTANTS.get(method));
    }
    boolean givesNull = shadow == null && isNative && !type.returnType().isPrimitive();
    return givesNull && FOR_APPS.matcher(method).matches()
        ? givingNull("The native method " + method, type)
        : shadow;
  }

  private static MethodHandle givingNull(String missing, MethodType type)
      throws IllegalAccessException {
    try {
      MethodHandle stub =
          MethodHandles.lookup()
              .findStatic(
                  NativeStubs.class, "giveNull", MethodType.methodType(Object.class, String.class));
      return MethodHandles.dropArguments(stub.bindTo(missing), 0, type.parameterList())
          .asType(type);
    } catch (NoSuchMethodException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
