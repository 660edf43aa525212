package tapswarm.runner.app;

import android.util.SparseArray;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.robolectric.annotation.Resetter;
import org.robolectric.internal.ClassTracker;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.util.ReflectionHelpers;
import tapswarm.runner.launch.ShadowSelection;

/**
 * Makes the framework forget a process that has ended. Loading it anew would take many seconds, so
 * the statics that hold the app's classes, contexts or threads are put back instead.
 */
public final class FrameworkStatics {
  private static final ClassLoader SANDBOX = FrameworkStatics.class.getClassLoader();

  /** These classes are initialised again. */
  private static final List<String> CLASSES =
      words(
          """
          android.animation.PropertyValuesHolder android.app.QueuedWork
          android.app.SharedPreferencesImpl android.net.ConnectivityThread$Singleton
          android.os.AsyncTask android.os.StrictMode android.provider.FontsContract
          android.view.accessibility.AccessibilityInteractionClient
          android.window.WindowTokenClientController
          """);

  /** Each of these fields is emptied if it is a collection, and otherwise set to nothing. */
  private static final List<String> FIELDS =
      words(
          """
          android.app.ActivityThread#sCurrentActivityThread
          android.app.ActivityThread#sMainThreadHandler
          android.app.ContextImpl#sSharedPrefsCache
          android.app.Fragment#sClassMap
          android.app.LoadedApk#sApplications
          android.app.ResourcesManager#sResourcesManager
          android.app.servertransaction.ClientTransactionListenerController#sController
          android.graphics.drawable.DrawableInflater#CONSTRUCTOR_MAP
          android.hardware.display.DisplayManagerGlobal#sInstance
          android.net.ConnectivityManager#sCallbackHandler
          android.net.ConnectivityManager#sCallbacks
          android.net.ConnectivityManager#sInstance
          android.os.Parcel#mCreators
          android.os.Parcel#sPairedCreators
          android.preference.GenericInflater#sConstructorMap
          android.transition.TransitionInflater#sConstructors
          android.transition.TransitionManager#sPendingTransitions
          android.view.Choreographer#mMainInstance
          android.view.LayoutInflater#sConstructorMap
          android.view.View#sCompatibilityDone
          android.view.ViewRootImpl#sCompatibilityDone
          android.view.ViewRootImpl#sConfigCallbacks
          android.view.ViewRootImpl#sFirstDrawHandlers
          android.view.WindowManagerGlobal#sDefaultWindowManager
          android.view.accessibility.AccessibilityManager#sInstance
          android.view.inputmethod.InputMethodManager#sInstance
          android.view.inputmethod.InputMethodManager#sInstanceMap
          android.window.SurfaceSyncGroup#sHandlerThread
          com.android.internal.os.BackgroundThread#sInstance
          com.android.internal.util.ArrayUtils#sCache
          """);

  /** These shadows hold what is set up once for the whole JVM, or are never used. */
  private static final Pattern NEVER_RESET =
      Pattern.compile(
          "Arsc.*|Build|Legacy.*|LocaleList|Resources|ServiceManager|StatFs|SystemProperties");

  /** These shadows hold what a phone keeps until its data is cleared. */
  private static final Set<String> STORED =
      Set.of(
          "AccountManager", "CookieManager", "NotificationManager", "Settings", "ShortcutManager");

  private static final List<String> SHADOWS =
      new ShadowSelection().getShadows().stream().map(Map.Entry::getValue).distinct().toList();

  private FrameworkStatics() {}

  static void forgetProcess() {
    resetShadows(false);
    CLASSES.stream().filter(FrameworkStatics::isLoaded).forEach(FrameworkStatics::initialiseAgain);
    for (String field : FIELDS) {
      String[] parts = field.split("#");
      if (isLoaded(parts[0])) {
        empty(load(parts[0]), parts[1]);
      }
    }
  }

  public static void forgetStoredData() {
    resetShadows(true);
  }

  private static void resetShadows(boolean ofStoredData) {
    for (String name : SHADOWS) {
      if (!isLoaded(name)) {
        continue;
      }
      String subject = name.replaceAll(".*\\.Shadow|\\$.*", "");
      if (NEVER_RESET.matcher(subject).matches() || STORED.contains(subject) != ofStoredData) {
        continue;
      }
      for (Method method : load(name).getDeclaredMethods()) {
        if (method.isAnnotationPresent(Resetter.class)) {
          ReflectionHelpers.callStaticMethod(method.getDeclaringClass(), method.getName());
        }
      }
    }
  }

  private static void initialiseAgain(String name) {
    Class<?> type = load(name);
    for (Field field : type.getDeclaredFields()) {
      boolean isState = !field.getType().isPrimitive() && field.getType() != String.class;
      if (Modifier.isStatic(field.getModifiers()) && isState) {
        ReflectionHelpers.setStaticField(field, null);
      }
    }
    Shadow.directInitialize(type);
  }

  private static void empty(Class<?> type, String field) {
    switch (ReflectionHelpers.<Object>getStaticField(type, field)) {
      case Map<?, ?> map -> map.clear();
      case Collection<?> collection -> collection.clear();
      case SparseArray<?> array -> array.clear();
      case Object[] array -> Arrays.fill(array, null);
      case Boolean unused -> ReflectionHelpers.setStaticField(type, field, false);
      case null, default -> ReflectionHelpers.setStaticField(type, field, null);
    }
  }

  private static boolean isLoaded(String name) {
    return ((ClassTracker) SANDBOX).isClassLoaded(name);
  }

  static Class<?> load(String name) {
    return ReflectionHelpers.loadClass(SANDBOX, name);
  }

  private static List<String> words(String text) {
    return List.of(text.strip().split("\\s+"));
  }
}
