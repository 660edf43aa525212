package tapswarm.runner.system;

import android.content.Context;
import android.content.pm.ParceledListSlice;
import android.os.Binder;
import android.os.IInterface;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.robolectric.shadows.ShadowServiceManager;
import org.robolectric.util.ReflectionHelpers;

/**
 * Services that every phone has, and that here have nothing to offer. Each answers with no, zero or
 * an empty list. Without one, the app would get a null for the service or for its answers.
 */
public final class IdleServices {
  private static final Map<String, Class<? extends IInterface>> SERVICES =
      Map.ofEntries(
          Map.entry(
              Context.MEDIA_PROJECTION_SERVICE,
              android.media.projection.IMediaProjectionManager.class),
          Map.entry(Context.NOTIFICATION_SERVICE, android.app.INotificationManager.class),
          Map.entry(Context.PRINT_SERVICE, android.print.IPrintManager.class),
          Map.entry(Context.SEARCH_SERVICE, android.app.ISearchManager.class),
          Map.entry(Context.URI_GRANTS_SERVICE, android.app.IUriGrantsManager.class),
          Map.entry(Context.WALLPAPER_SERVICE, android.app.IWallpaperManager.class));

  private IdleServices() {}

  static void publish() {
    SERVICES.forEach((name, type) -> ShadowServiceManager.addBinderService(name, type, of(type)));
  }

  public static <T> T of(Class<T> type) {
    Binder binder = new Binder();
    return proxy(
        type,
        (proxy, method, arguments) ->
            method.getName().equals("asBinder") ? binder : nothing(method));
  }

  public static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  /** The emptiest answer that a method can give. */
  public static Object nothing(Method method) {
    Class<?> type = method.getReturnType();
    if (type.isArray()) {
      return Array.newInstance(type.getComponentType(), 0);
    }
    if (type == ParceledListSlice.class) {
      return new ParceledListSlice<>(new ArrayList<>());
    }
    if (type == List.class || type == Map.class) {
      return type == List.class ? new ArrayList<>() : new HashMap<>();
    }
    return ReflectionHelpers.defaultValueForType(type.getName());
  }
}
