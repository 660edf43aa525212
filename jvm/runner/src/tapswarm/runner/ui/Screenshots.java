package tapswarm.runner.ui;

import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.Paint;
import android.graphics.Rect;
import android.view.WindowManager.LayoutParams;
import java.io.ByteArrayOutputStream;
import tapswarm.runner.system.AppWindow;
import tapswarm.runner.system.SystemServer.Scene;

/** Joins the windows into one picture, at half the display's size. */
public final class Screenshots {
  private static final int SHRINK = 2;
  private static final int JPEG_QUALITY = 80;
  private static final float STAND_IN_DIM = 0.6f;

  private Bitmap bitmap;

  /** Null if a window is secure. The app must be quiet. */
  public byte[] jpeg(Scene scene) {
    if (scene.windows().stream().anyMatch(window -> window.hasFlag(LayoutParams.FLAG_SECURE))) {
      return null;
    }
    Rect display = scene.display().bounds();
    if (bitmap == null || bitmap.getWidth() != display.width() / SHRINK) {
      bitmap =
          Bitmap.createBitmap(
              display.width() / SHRINK, display.height() / SHRINK, Bitmap.Config.ARGB_8888);
    }
    bitmap.eraseColor(Color.BLACK);
    Canvas canvas = new Canvas(bitmap);
    canvas.scale(1f / SHRINK, 1f / SHRINK);
    scene.windows().forEach(window -> draw(canvas, window));
    if (scene.standIn() != null) {
      drawStandIn(canvas, scene);
    }
    ByteArrayOutputStream jpeg = new ByteArrayOutputStream(64 << 10);
    bitmap.compress(Bitmap.CompressFormat.JPEG, JPEG_QUALITY, jpeg);
    return jpeg.toByteArray();
  }

  private static void draw(Canvas canvas, AppWindow window) {
    if (window.hasFlag(LayoutParams.FLAG_DIM_BEHIND)) {
      canvas.drawColor(Color.argb(window.attributes().dimAmount, 0, 0, 0));
    }
    canvas.save();
    canvas.clipRect(window.frame());
    canvas.translate(window.frame().left, window.frame().top);
    canvas.drawPicture(WindowContent.of(window.root()));
    canvas.restore();
  }

  private static void drawStandIn(Canvas canvas, Scene scene) {
    StandInLayout layout = StandInLayout.of(scene);
    Paint paint = new Paint(Paint.ANTI_ALIAS_FLAG);
    canvas.drawColor(Color.argb(STAND_IN_DIM, 0, 0, 0));
    paint.setColor(0xffeceff1);
    canvas.drawRect(layout.panel(), paint);
    paint.setTextAlign(Paint.Align.CENTER);
    paint.setTextSize(42);
    paint.setColor(Color.DKGRAY);
    canvas.drawText(
        scene.standIn().text(), layout.text().centerX(), layout.text().centerY(), paint);
    paint.setColor(0xff1565c0);
    layout
        .buttons()
        .forEach(
            (button, row) -> canvas.drawText(button.label(), row.centerX(), row.centerY(), paint));
  }
}
