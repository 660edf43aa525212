package tapswarm.runner.system;

import android.app.WindowConfiguration;
import android.content.pm.ActivityInfo;
import android.content.res.Configuration;
import android.graphics.ColorSpace;
import android.graphics.Point;
import android.graphics.Rect;
import android.hardware.display.DisplayManagerGlobal;
import android.hardware.display.IDisplayManager;
import android.hardware.display.IDisplayManagerCallback;
import android.hardware.display.WifiDisplayStatus;
import android.os.LocaleList;
import android.os.RemoteException;
import android.util.DisplayMetrics;
import android.view.DisplayInfo;
import android.view.InsetsSource;
import android.view.InsetsState;
import android.view.Surface;
import android.view.WindowInsets;
import java.util.Locale;

/** The phone's one display, with its system bars and its rotation. */
public final class Display extends IDisplayManager.Default {
  public static final int DENSITY_DPI = 420;

  private static final int SHORT_SIDE = 1080;
  private static final int LONG_SIDE = 1920;
  private static final int STATUS_BAR_HEIGHT = 63;

  /** The handle of gesture navigation, which is at the bottom whichever way the phone is held. */
  private static final int NAVIGATION_BAR_HEIGHT = 63;

  private static final Object BARS = new Object();

  private int userRotation;
  private volatile int rotation;
  private int configurationNumber = 1;
  private IDisplayManagerCallback listener;

  void setUserRotation(int quarterTurns) {
    userRotation = quarterTurns % 4;
  }

  public int rotation() {
    return rotation;
  }

  int configurationNumber() {
    return configurationNumber;
  }

  /** Turns as the user and the front activity want. False if it is turned so already. */
  boolean turnFor(int requestedOrientation) {
    int wanted = userRotation;
    if (ActivityInfo.isFixedOrientationLandscape(requestedOrientation)) {
      wanted = userRotation % 2 == 1 ? userRotation : Surface.ROTATION_90;
    } else if (ActivityInfo.isFixedOrientationPortrait(requestedOrientation)
        || requestedOrientation == ActivityInfo.SCREEN_ORIENTATION_NOSENSOR) {
      wanted = Surface.ROTATION_0;
    } else if (requestedOrientation == ActivityInfo.SCREEN_ORIENTATION_LOCKED) {
      wanted = rotation;
    }
    if (wanted == rotation) {
      return false;
    }
    rotation = wanted;
    configurationNumber++;
    return true;
  }

  void tellListener() throws RemoteException {
    if (listener != null) {
      listener.onDisplayEvent(0, DisplayManagerGlobal.EVENT_DISPLAY_CHANGED);
    }
  }

  void forgetListener() {
    listener = null;
  }

  public Rect bounds() {
    return rotation % 2 == 0
        ? new Rect(0, 0, SHORT_SIDE, LONG_SIDE)
        : new Rect(0, 0, LONG_SIDE, SHORT_SIDE);
  }

  /** All that the system's bars leave free. */
  public Rect appArea() {
    Rect area = bounds();
    area.inset(0, STATUS_BAR_HEIGHT, 0, NAVIGATION_BAR_HEIGHT);
    return area;
  }

  static InsetsState insets(Rect bounds) {
    InsetsState state = new InsetsState();
    state.setDisplayFrame(bounds);
    Rect statusBar = new Rect(0, 0, bounds.right, STATUS_BAR_HEIGHT);
    Rect navigationBar = new Rect(bounds);
    navigationBar.top = bounds.bottom - NAVIGATION_BAR_HEIGHT;
    state.addSource(bar(WindowInsets.Type.statusBars(), statusBar));
    state.addSource(bar(WindowInsets.Type.navigationBars(), navigationBar));
    return state;
  }

  private static InsetsSource bar(int type, Rect frame) {
    return new InsetsSource(InsetsSource.createId(BARS, 0, type), type)
        .setFrame(frame)
        .setVisible(true);
  }

  public Configuration configuration() {
    Configuration configuration = new Configuration();
    configuration.setToDefaults();
    configuration.seq = configurationNumber;
    configuration.setLocales(new LocaleList(Locale.US));
    configuration.densityDpi = DENSITY_DPI;
    configuration.fontWeightAdjustment = 0;
    configuration.touchscreen = Configuration.TOUCHSCREEN_FINGER;
    configuration.keyboard = Configuration.KEYBOARD_NOKEYS;
    configuration.keyboardHidden = Configuration.KEYBOARDHIDDEN_NO;
    configuration.hardKeyboardHidden = Configuration.HARDKEYBOARDHIDDEN_YES;
    configuration.navigation = Configuration.NAVIGATION_NONAV;
    configuration.navigationHidden = Configuration.NAVIGATIONHIDDEN_YES;
    configuration.uiMode = Configuration.UI_MODE_TYPE_NORMAL | Configuration.UI_MODE_NIGHT_NO;
    configuration.screenLayout |=
        Configuration.SCREENLAYOUT_SIZE_NORMAL
            | Configuration.SCREENLAYOUT_LONG_NO
            | Configuration.SCREENLAYOUT_ROUND_NO;
    configuration.orientation =
        rotation % 2 == 0
            ? Configuration.ORIENTATION_PORTRAIT
            : Configuration.ORIENTATION_LANDSCAPE;
    configuration.screenWidthDp = dp(appArea().width());
    configuration.screenHeightDp = dp(appArea().height());
    configuration.smallestScreenWidthDp = dp(SHORT_SIDE);
    configuration.compatScreenWidthDp = configuration.screenWidthDp;
    configuration.compatScreenHeightDp = configuration.screenHeightDp;
    configuration.compatSmallestScreenWidthDp = configuration.smallestScreenWidthDp;

    WindowConfiguration window = configuration.windowConfiguration;
    window.setBounds(bounds());
    window.setMaxBounds(bounds());
    window.setAppBounds(appArea());
    window.setRotation(rotation);
    window.setDisplayRotation(rotation);
    window.setWindowingMode(WindowConfiguration.WINDOWING_MODE_FULLSCREEN);
    return configuration;
  }

  /** The part that belongs to an activity. It leaves the app free to choose its own language. */
  static Configuration overrideOf(Configuration global) {
    Configuration override = new Configuration();
    override.seq = global.seq;
    override.orientation = global.orientation;
    override.screenWidthDp = global.screenWidthDp;
    override.screenHeightDp = global.screenHeightDp;
    override.windowConfiguration.setTo(global.windowConfiguration);
    return override;
  }

  private static int dp(int pixels) {
    return pixels * DisplayMetrics.DENSITY_DEFAULT / DENSITY_DPI;
  }

  @Override
  public DisplayInfo getDisplayInfo(int id) {
    if (id != android.view.Display.DEFAULT_DISPLAY) {
      return null;
    }
    DisplayInfo info = new DisplayInfo();
    info.name = "Built-in screen";
    info.uniqueId = "local:0";
    info.type = android.view.Display.TYPE_INTERNAL;
    info.state = android.view.Display.STATE_ON;
    info.committedState = info.state;
    info.rotation = rotation;
    info.logicalWidth = bounds().width();
    info.logicalHeight = bounds().height();
    info.appWidth = appArea().width();
    info.appHeight = appArea().height();
    info.smallestNominalAppWidth = SHORT_SIDE;
    info.smallestNominalAppHeight = SHORT_SIDE;
    info.largestNominalAppWidth = LONG_SIDE;
    info.largestNominalAppHeight = LONG_SIDE;
    info.logicalDensityDpi = DENSITY_DPI;
    info.physicalXDpi = DENSITY_DPI;
    info.physicalYDpi = DENSITY_DPI;
    info.supportedModes =
        new android.view.Display.Mode[] {
          new android.view.Display.Mode(0, SHORT_SIDE, LONG_SIDE, 60)
        };
    info.appsSupportedModes = info.supportedModes;
    info.renderFrameRate = 60;
    return info;
  }

  @Override
  public int[] getDisplayIds(boolean withDisabled) {
    return new int[] {android.view.Display.DEFAULT_DISPLAY};
  }

  @Override
  public WifiDisplayStatus getWifiDisplayStatus() {
    return new WifiDisplayStatus();
  }

  @Override
  public Point getStableDisplaySize() {
    return new Point(SHORT_SIDE, LONG_SIDE);
  }

  @Override
  public int getPreferredWideGamutColorSpaceId() {
    return ColorSpace.Named.SRGB.ordinal();
  }

  @Override
  public void registerCallbackWithEventMask(IDisplayManagerCallback callback, long events) {
    listener = callback;
  }
}
