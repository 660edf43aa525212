package tapswarm.runner.ui;

import android.graphics.Rect;
import java.util.LinkedHashMap;
import java.util.Map;
import tapswarm.runner.system.StandIn;
import tapswarm.runner.system.SystemServer.Scene;

/** Where the parts of another app's screen lie, for its dump, its picture and its touches. */
record StandInLayout(Rect panel, Rect text, Map<StandIn.Button, Rect> buttons) {
  private static final int WIDTH = 960;
  private static final int ROW_HEIGHT = 160;

  static StandInLayout of(Scene scene) {
    Rect display = scene.display().bounds();
    int height = ROW_HEIGHT * (1 + scene.standIn().buttons().size());
    Rect rows = new Rect(0, 0, WIDTH, height);
    rows.offset(display.centerX() - WIDTH / 2, display.centerY() - height / 2);
    Rect text = new Rect(rows.left, rows.top, rows.right, rows.top + ROW_HEIGHT);
    Map<StandIn.Button, Rect> buttons = new LinkedHashMap<>();
    for (StandIn.Button button : scene.standIn().buttons()) {
      Rect row = new Rect(text);
      row.offset(0, ROW_HEIGHT * (1 + buttons.size()));
      buttons.put(button, row);
    }
    return new StandInLayout(scene.standIn().isDialog() ? rows : display, text, buttons);
  }
}
