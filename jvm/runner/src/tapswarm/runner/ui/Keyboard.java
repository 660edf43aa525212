package tapswarm.runner.ui;

import android.os.SystemClock;
import android.view.InputDevice;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.View;
import android.view.inputmethod.EditorInfo;
import android.view.inputmethod.InputConnection;
import java.util.Optional;
import java.util.function.LongConsumer;
import tapswarm.runner.system.AppWindow;
import tapswarm.runner.system.SystemServer;
import tapswarm.runner.system.SystemServer.Scene;

/** Keys and text, for the window that has the focus. No keyboard is ever on the screen. */
public final class Keyboard {
  private static final int PRESS_MILLIS = 20;
  private static final int WHOLE_FIELD = 1 << 24;

  private final SystemServer system;
  private final LongConsumer passMillis;

  /** {@code passMillis} lets the app handle what it was sent, and that much time go by. */
  public Keyboard(SystemServer system, LongConsumer passMillis) {
    this.system = system;
    this.passMillis = passMillis;
  }

  private static Optional<AppWindow> focused(Scene scene) {
    return scene.windows().stream().filter(AppWindow::hasFocus).findFirst();
  }

  public void press(int code) {
    if (code == KeyEvent.KEYCODE_HOME) {
      system.goHome();
    } else if (system.scene().standIn() == null) {
      long downAt = SystemClock.uptimeMillis();
      send(downAt, KeyEvent.ACTION_DOWN, code);
      passMillis.accept(PRESS_MILLIS);
      send(downAt, KeyEvent.ACTION_UP, code);
    } else if (code == KeyEvent.KEYCODE_BACK) {
      system.pressBackOnStandIn();
    }
  }

  private void send(long downAt, int action, int code) {
    KeyEvent event =
        new KeyEvent(
            downAt,
            SystemClock.uptimeMillis(),
            action,
            code,
            /* repeat= */ 0,
            /* metaState= */ 0,
            KeyCharacterMap.VIRTUAL_KEYBOARD,
            /* scancode= */ 0,
            KeyEvent.FLAG_FROM_SYSTEM,
            InputDevice.SOURCE_KEYBOARD);
    Vsync.speedUp();
    focused(system.scene()).ifPresent(window -> window.root().dispatchInputEvent(event));
  }

  /**
   * Replaces the focused field's text as a keyboard app would, so that the field's filters apply.
   * It must be called on the app's main thread.
   */
  public static void replaceText(Scene scene, String text) {
    View field =
        focused(scene).map(window -> window.root().getView()).map(View::findFocus).orElse(null);
    InputConnection editor = field == null ? null : field.onCreateInputConnection(new EditorInfo());
    if (editor != null) {
      Vsync.speedUp();
      editor.beginBatchEdit();
      editor.finishComposingText();
      editor.commitText("", 1);
      editor.deleteSurroundingText(WHOLE_FIELD, WHOLE_FIELD);
      editor.commitText(text, 1);
      editor.endBatchEdit();
    }
  }
}
