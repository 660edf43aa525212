package tapswarm.runner.system;

import android.os.Binder;
import android.os.IBinder;
import android.os.IInterface;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import org.robolectric.shadows.ShadowServiceManager;
import tapswarm.boot.AppThread;
import tapswarm.boot.ProcessEnded;

/** Offers services to the app's threads. One call runs at a time, and none from a dead process. */
record Binders(Object lock) {
  /** No {@link Binder}, since an activity with such a token ignores {@code recreate()}. */
  static IBinder remoteToken() {
    Binder local = new Binder();
    InvocationHandler handler =
        (proxy, method, arguments) ->
            method.getName().equals("equals")
                ? proxy == arguments[0]
                : method.invoke(local, arguments);
    return (IBinder)
        Proxy.newProxyInstance(
            IBinder.class.getClassLoader(), new Class<?>[] {IBinder.class}, handler);
  }

  <T extends IInterface> T guard(Class<T> type, T service) {
    Binder binder = new Binder();
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("asBinder")) {
            return binder;
          }
          synchronized (lock) {
            AppThread caller = AppThread.current();
            if (caller != null && caller.owner.hasEnded()) {
              throw new ProcessEnded();
            }
            try {
              return method.invoke(service, arguments);
            } catch (InvocationTargetException thrown) {
              throw thrown.getCause();
            }
          }
        };
    T guarded =
        type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    binder.attachInterface(guarded, type.getName());
    return guarded;
  }

  <T extends IInterface> void publish(String name, Class<T> type, T service) {
    ShadowServiceManager.addBinderService(name, type, guard(type, service));
  }
}
