package tapswarm.runner.phone;

import android.content.pm.PackageParser.PackageParserException;
import android.graphics.Point;
import android.view.KeyEvent;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;
import tapswarm.runner.RuntimeFolder;
import tapswarm.runner.app.AppCode;
import tapswarm.runner.app.AppProcess.Ending;
import tapswarm.runner.log.Logcat;
import tapswarm.runner.log.StackText;
import tapswarm.runner.system.Display;
import tapswarm.runner.system.InstalledApp;
import tapswarm.runner.system.SystemServer;
import tapswarm.runner.system.SystemServer.Scene;
import tapswarm.runner.ui.Dump;
import tapswarm.runner.ui.Keyboard;
import tapswarm.runner.ui.Screenshots;
import tapswarm.runner.ui.Touchscreen;

/** A phone with one app installed. */
final class Phone {
  /** The app cannot run on a JVM phone at all. */
  static final class Refusal extends Exception {
    Refusal(String why) {
      super(why);
    }
  }

  record Installation(
      List<Path> apks, Path code, boolean grantsPermissions, boolean allowsNetwork) {}

  record Observation(String xml, String activity) {}

  private static final int FOCUS_MILLIS = 100;
  private static final int BACKGROUND_MILLIS = 1000;

  /** As {@code am start -W} does, a launch waits for the first window, but not for ever. */
  private static final int MAX_LAUNCH_MILLIS = 5000;

  private final InstalledApp app;
  private final Storage storage;
  private final SystemServer system;
  private final Scheduler scheduler;
  private final Touchscreen touchscreen;
  private final Keyboard keyboard;
  private final Screenshots screenshots = new Screenshots();
  private boolean hasShownApp;

  Phone(RuntimeFolder runtime, Path home, Installation installation) throws IOException, Refusal {
    Display display = Boot.android(runtime);
    try {
      app = new InstalledApp(installation.apks);
    } catch (PackageParserException | RuntimeException unfit) {
      Throwable cause = StackText.chain(unfit).getLast();
      throw new Refusal("Android 15 cannot install the APK: " + cause.getMessage());
    }
    storage = new Storage(home, runtime.nativeFolder().resolve("fonts"));
    system =
        new SystemServer(
            app,
            display,
            new SystemServer.Settings(
                installation.grantsPermissions,
                installation.allowsNetwork,
                storage.permissionsFile(),
                compatChanges(runtime)));
    storage.prepare(app.applicationInfo());
    scheduler =
        new Scheduler(app.packageName(), new AppCode(installation.code, installation.apks), system);
    touchscreen = new Touchscreen(system, scheduler::pass);
    keyboard = new Keyboard(system, scheduler::pass);
    // What the boot has logged is about the host, and not about the app.
    Logcat.drain();
  }

  private static Map<Long, Integer> compatChanges(RuntimeFolder runtime) throws IOException {
    Properties table = new Properties();
    try (Reader file = Files.newBufferedReader(runtime.compatChanges())) {
      table.load(file);
    }
    Map<Long, Integer> changes = new HashMap<>();
    table.forEach(
        (id, target) -> changes.put(Long.valueOf((String) id), Integer.valueOf((String) target)));
    return changes;
  }

  /** Null if the manifest gives none. */
  String appVersion() {
    return app.versionName();
  }

  boolean isSpent() {
    return scheduler.isSpent();
  }

  void pass(long millis) {
    scheduler.pass(millis);
  }

  /** {@code action} is tapswarm's own JSON for it. */
  void perform(JSONObject action) throws IOException, JSONException, Refusal {
    switch (action.getString("kind")) {
      case "tap" -> touchscreen.tap(point(action, "at"));
      case "double_tap" -> touchscreen.doubleTap(point(action, "at"), point(action, "then"));
      case "long_tap" -> touchscreen.longTap(point(action, "at"));
      case "swipe" -> touchscreen.swipe(point(action, "from"), point(action, "to"));
      case "pinch" -> touchscreen.pinch(point(action, "at"), action.getBoolean("spreads"));
      case "text" -> type(point(action, "at"), action.getString("text"));
      case "back" -> keyboard.press(KeyEvent.KEYCODE_BACK);
      case "key" -> keyboard.press(action.getInt("code"));
      case "launch" -> launch();
      case "rotate" -> system.rotate(action.getInt("turns"));
      case "open" -> open(action.getString("link"));
      case "background" -> background(action.getBoolean("kills"));
      case "network" -> system.switchNetwork(action.getBoolean("is_on"));
      default -> throw new JSONException("there is no such action: " + action);
    }
    scheduler.pass(0);
  }

  private static Point point(JSONObject action, String name) throws JSONException {
    JSONArray point = action.getJSONArray(name);
    return new Point(point.getInt(0), point.getInt(1));
  }

  private void type(Point field, String text) {
    touchscreen.tap(field);
    scheduler.pass(FOCUS_MILLIS);
    scheduler.onMainThread(
        () -> {
          Keyboard.replaceText(system.scene(), text);
          return text;
        });
  }

  private void launch() throws Refusal {
    stop();
    if (isSpent()) {
      return;
    }
    if (!system.startLauncherActivity()) {
      throw new Refusal("the app has no launcher activity");
    }
    scheduler.pass(0);
    for (int waited = 0;
        waited < MAX_LAUNCH_MILLIS && isWaitingForWindow();
        waited += FOCUS_MILLIS) {
      scheduler.pass(FOCUS_MILLIS);
    }
    Optional<String> limit =
        scheduler
            .fatalLimit()
            .map(met -> met.error() + (met.location() == null ? "" : ", at " + met.location()));
    if (limit.isPresent() && !hasShownApp) {
      throw new Refusal("the app cannot start on a JVM phone: " + limit.get());
    }
  }

  private boolean isWaitingForWindow() {
    Scene scene = system.scene();
    return !isSpent() && scene.standIn() == null && scene.windows().isEmpty();
  }

  private void open(String link) throws IOException {
    if (!system.openLink(link)) {
      throw new IOException("no activity of the app takes the link");
    }
  }

  private void background(boolean kills) {
    system.goHome();
    scheduler.pass(BACKGROUND_MILLIS);
    if (kills) {
      scheduler.end(Ending.KILLED);
    }
    system.returnToApp();
  }

  void stop() {
    scheduler.end(Ending.KILLED);
    system.forceStop();
  }

  void clearData() throws IOException {
    stop();
    storage.clear(app.applicationInfo());
    system.forgetStoredData();
  }

  Observation observe() {
    Optional<Observation> ofApp =
        system.scene().standIn() != null
            ? Optional.empty()
            : scheduler.onMainThread(() -> observe(system.scene(), Dump::ofApp));
    hasShownApp |= ofApp.isPresent();
    return ofApp.orElseGet(() -> observe(system.scene(), Dump::ofSystem));
  }

  private static Observation observe(Scene scene, java.util.function.Function<Scene, String> dump) {
    return new Observation(dump.apply(scene), scene.front().flattenToString());
  }

  /** Null if a window is secure. */
  byte[] screenshot() {
    return screenshots.jpeg(system.scene());
  }
}
