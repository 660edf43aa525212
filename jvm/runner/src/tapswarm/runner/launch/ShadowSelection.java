package tapswarm.runner.launch;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.robolectric.Shadows;
import org.robolectric.internal.ClassTracker;
import org.robolectric.internal.ShadowProvider;

/**
 * Which framework classes are replaced, and by what. Robolectric's shadows stand in for native code
 * and for hardware. Those that only record calls for a unit test are left out, so that Android's
 * own code runs and talks to the services in {@code tapswarm.runner.system}.
 */
public final class ShadowSelection implements ShadowProvider {
  private static final String REAL =
      """
      android.animation.ValueAnimator android.app.Activity android.app.ActivityGroup
      android.app.ActivityManager android.app.ActivityTaskManager android.app.ActivityThread
      android.app.AlarmManager android.app.AlertDialog android.app.ApplicationPackageManager
      android.app.ContextImpl android.app.DatePickerDialog android.app.Dialog
      android.app.Instrumentation android.app.IntentService android.app.JobSchedulerImpl
      android.app.PendingIntent android.app.ProgressDialog android.app.QueuedWork
      android.app.Service android.app.SharedPreferencesImpl android.app.TabActivity
      android.app.TimePickerDialog
      android.app.WallpaperManager android.os.FileObserver
      android.telephony.satellite.SatelliteManager android.app.job.JobScheduler android.app.job.JobService
      android.app.job.JobServiceEngine android.compat.Compatibility
      android.content.AsyncQueryHandler android.content.AsyncTaskLoader
      android.content.BroadcastReceiver android.content.ContentProvider
      android.content.ContentProviderClient android.content.ContentResolver
      android.content.ContextWrapper android.content.pm.PackageManager
      android.database.CursorWrapper android.hardware.display.DisplayManager
      android.hardware.display.DisplayManagerGlobal android.net.ConnectivityManager
      android.net.Network android.net.NetworkInfo android.os.AsyncTask android.os.CountDownTimer
      android.os.Environment android.os.Looper android.os.Message android.os.Messenger
      android.os.ResultReceiver android.os.UserManager android.os.storage.StorageManager
      android.preference.Preference android.provider.CallLog android.provider.MediaStore
      android.text.method.LinkMovementMethod android.view.Choreographer
      android.view.ContextThemeWrapper android.view.Display android.view.GestureDetector
      android.view.ScaleGestureDetector android.view.TouchDelegate android.view.View
      android.view.ViewConfiguration android.view.ViewGroup android.view.Window
      android.view.WindowManager android.view.WindowManagerGlobal android.view.WindowManagerImpl
      android.view.accessibility.AccessibilityManager
      android.view.accessibility.AccessibilityNodeInfo
      android.view.accessibility.AccessibilityRecord android.webkit.WebView
      android.widget.AbsListView android.widget.AbsSpinner android.widget.AdapterView
      android.widget.ArrayAdapter android.widget.BaseAdapter android.widget.CompoundButton
      android.widget.Filter android.widget.LinearLayout android.widget.ListPopupWindow
      android.widget.ListView android.widget.NumberPicker android.widget.PopupMenu
      android.widget.PopupWindow android.widget.ScrollView android.widget.SeekBar
      android.widget.TabHost android.widget.TabWidget android.widget.TextView android.widget.Toast
      android.widget.ViewAnimator android.widget.ZoomButtonsController
      android.window.WindowOnBackInvokedDispatcher com.android.internal.app.AlertController
      com.android.internal.policy.PhoneWindow
      """;

  /** Each has a class in {@code tapswarm.runner.shadows}, named after it. */
  private static final List<String> OWN =
      List.of(
          "android.app.Application",
          "android.app.LoadedApk",
          "android.database.CursorWindow",
          "android.database.sqlite.SQLiteConnection",
          "android.os.MessageQueue",
          "android.os.Process",
          "android.os.SystemClock",
          "android.util.Log",
          "android.util.Xml",
          "android.view.DisplayEventReceiver",
          "android.view.ViewRootImpl",
          "android.webkit.WebViewFactory",
          "android.widget.Magnifier",
          "com.android.internal.policy.DecorView",
          "libcore.io.Linux");

  private final List<Map.Entry<String, String>> shadows = new ArrayList<>();
  private final Map<String, String> pickers;
  private final Set<String> shadowed = new HashSet<>();

  public ShadowSelection() {
    Set<String> replaced = new HashSet<>(List.of(REAL.strip().split("\\s+")));
    replaced.addAll(OWN);
    ShadowProvider robolectric = new Shadows();
    for (Map.Entry<String, String> shadow : robolectric.getShadows()) {
      if (!isWithin(replaced, shadow.getKey())) {
        shadows.add(shadow);
      }
    }
    for (String name : OWN) {
      String simpleName = name.substring(name.lastIndexOf('.') + 1);
      shadows.add(Map.entry(name, "tapswarm.runner.shadows.Shadow" + simpleName));
    }
    pickers = new HashMap<>(robolectric.getShadowPickerMap());
    pickers.keySet().removeIf(name -> isWithin(replaced, name));
    shadows.forEach(shadow -> shadowed.add(shadow.getKey().replace('$', '.')));
    pickers.keySet().forEach(name -> shadowed.add(name.replace('$', '.')));
  }

  /** A class that is replaced takes its nested classes with it. */
  private static boolean isWithin(Set<String> classes, String name) {
    int firstCapital = 0;
    while (!Character.isUpperCase(name.charAt(firstCapital))) {
      firstCapital++;
    }
    int nested = name.replace('$', '.').indexOf('.', firstCapital);
    return classes.contains(nested < 0 ? name : name.substring(0, nested));
  }

  boolean isShadowed(String vmName) {
    return shadowed.contains(vmName.replace('/', '.').replace('$', '.'));
  }

  @Override
  public Collection<Map.Entry<String, String>> getShadows() {
    return shadows;
  }

  @Override
  public Map<String, String> getShadowPickerMap() {
    return pickers;
  }

  @Override
  public String[] getProvidedPackageNames() {
    return new String[0];
  }

  /** A new process keeps some of the shadows' state, so {@code FrameworkStatics} resets them. */
  @Override
  public void reset(ClassTracker loaded) {}
}
