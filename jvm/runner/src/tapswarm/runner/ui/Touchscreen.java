package tapswarm.runner.ui;

import android.graphics.Point;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.MotionEvent;
import android.view.WindowManager.LayoutParams;
import java.util.List;
import java.util.function.LongConsumer;
import tapswarm.runner.system.AppWindow;
import tapswarm.runner.system.SystemServer;
import tapswarm.runner.system.SystemServer.Scene;

/** Turns gestures into motion events, for the window that a phone would give them to. */
public final class Touchscreen {
  private static final int TAP_MILLIS = 50;
  private static final int LONG_TAP_MILLIS = 800;
  private static final int MOVES = 6;
  private static final int MOVE_MILLIS = 40;

  /** How far each finger of a pinch is from its middle, in pixels. */
  private static final int PINCH_NEAR = 40;

  private static final int PINCH_FAR = 160;

  private final SystemServer system;
  private final LongConsumer passMillis;

  private AppWindow target;
  private long downAt;

  /** {@code passMillis} lets the app handle what it was sent, and that much time go by. */
  public Touchscreen(SystemServer system, LongConsumer passMillis) {
    this.system = system;
    this.passMillis = passMillis;
  }

  public void tap(Point at) {
    Scene scene = system.scene();
    if (scene.standIn() == null) {
      press(at, TAP_MILLIS);
      return;
    }
    StandInLayout.of(scene).buttons().entrySet().stream()
        .filter(button -> button.getValue().contains(at.x, at.y))
        .forEach(button -> system.pressOnStandIn(button.getKey()));
  }

  /** The second tap is queued before the first is handled, as when the main thread is busy. */
  public void doubleTap(Point at, Point then) {
    down(at, TAP_MILLIS);
    if (target != null && system.scene().windows().contains(target)) {
      dispatch(target, MotionEvent.ACTION_UP, List.of(at));
      downAt = SystemClock.uptimeMillis();
      dispatch(target, MotionEvent.ACTION_DOWN, List.of(then));
    }
    send(MotionEvent.ACTION_UP, List.of(then), 0);
  }

  public void longTap(Point at) {
    press(at, LONG_TAP_MILLIS);
  }

  private void press(Point at, int millis) {
    down(at, millis);
    send(MotionEvent.ACTION_UP, List.of(at), 0);
  }

  public void swipe(Point from, Point to) {
    down(from, MOVE_MILLIS);
    for (int move = 1; move <= MOVES; move++) {
      Point at = new Point(between(from.x, to.x, move), between(from.y, to.y, move));
      send(MotionEvent.ACTION_MOVE, List.of(at), move < MOVES ? MOVE_MILLIS : 0);
    }
    send(MotionEvent.ACTION_UP, List.of(to), 0);
  }

  public void pinch(Point middle, boolean spreads) {
    int first = spreads ? PINCH_NEAR : PINCH_FAR;
    int last = spreads ? PINCH_FAR : PINCH_NEAR;
    int secondFinger = 1 << MotionEvent.ACTION_POINTER_INDEX_SHIFT;
    down(fingers(middle, first).getFirst(), 0);
    send(MotionEvent.ACTION_POINTER_DOWN | secondFinger, fingers(middle, first), MOVE_MILLIS);
    for (int move = 1; move <= MOVES; move++) {
      send(MotionEvent.ACTION_MOVE, fingers(middle, between(first, last, move)), MOVE_MILLIS);
    }
    send(MotionEvent.ACTION_POINTER_UP | secondFinger, fingers(middle, last), 0);
    send(MotionEvent.ACTION_UP, fingers(middle, last).subList(0, 1), 0);
  }

  private static List<Point> fingers(Point middle, int reach) {
    return List.of(new Point(middle.x - reach, middle.y), new Point(middle.x + reach, middle.y));
  }

  private static int between(int from, int to, int move) {
    return (int) (from + ((long) to - from) * move / MOVES);
  }

  /** The window that gets the first touch gets the whole gesture. */
  private void down(Point at, int millis) {
    Scene scene = system.scene();
    downAt = SystemClock.uptimeMillis();
    target = null;
    if (scene.standIn() != null || !scene.display().bounds().contains(at.x, at.y)) {
      return;
    }
    for (AppWindow window : scene.windows().reversed()) {
      if (!window.hasFlag(LayoutParams.FLAG_NOT_TOUCHABLE)
          && (window.isModal() || window.frame().contains(at.x, at.y))) {
        target = window;
        break;
      }
      if (window.hasFlag(LayoutParams.FLAG_WATCH_OUTSIDE_TOUCH)) {
        dispatch(window, MotionEvent.ACTION_OUTSIDE, List.of(at));
      }
    }
    send(MotionEvent.ACTION_DOWN, List.of(at), millis);
  }

  private void send(int action, List<Point> fingers, int millis) {
    if (target != null && system.scene().windows().contains(target)) {
      dispatch(target, action, fingers);
    }
    if (action == MotionEvent.ACTION_UP) {
      target = null;
      Vsync.speedUp();
    }
    passMillis.accept(millis);
  }

  private void dispatch(AppWindow window, int action, List<Point> fingers) {
    var properties = new MotionEvent.PointerProperties[fingers.size()];
    var positions = new MotionEvent.PointerCoords[fingers.size()];
    for (int finger = 0; finger < fingers.size(); finger++) {
      properties[finger] = new MotionEvent.PointerProperties();
      properties[finger].id = finger;
      properties[finger].toolType = MotionEvent.TOOL_TYPE_FINGER;
      positions[finger] = new MotionEvent.PointerCoords();
      positions[finger].x = fingers.get(finger).x;
      positions[finger].y = fingers.get(finger).y;
      positions[finger].pressure = 1;
      positions[finger].size = 1;
    }
    MotionEvent event =
        MotionEvent.obtain(
            downAt,
            SystemClock.uptimeMillis(),
            action,
            fingers.size(),
            properties,
            positions,
            /* metaState= */ 0,
            /* buttonState= */ 0,
            /* xPrecision= */ 1,
            /* yPrecision= */ 1,
            /* deviceId= */ 0,
            /* edgeFlags= */ 0,
            InputDevice.SOURCE_TOUCHSCREEN,
            /* flags= */ 0);
    event.offsetLocation(-window.frame().left, -window.frame().top);
    window.root().dispatchInputEvent(event);
  }
}
