package tapswarm.runner.providers;

import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.Paint;
import android.os.Environment;
import android.provider.DocumentsContract;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import tapswarm.boot.PhonePaths;

/** The folders of a new phone's shared storage, and the few files that are made for it. */
public final class SampleFiles {
  static final List<File> PHOTOS =
      List.of(
          shared("DCIM/Camera/sample-1.jpg"),
          shared("DCIM/Camera/sample-2.jpg"),
          shared("Pictures/sample-3.jpg"));
  static final File SOUND = shared("Music/sample.wav");
  static final File TEXT = shared("Documents/sample.txt");
  static final int PHOTO_WIDTH = 640;
  static final int PHOTO_HEIGHT = 480;
  static final int SOUND_MILLIS = 1000;

  private static final int SAMPLES_PER_SECOND = 8000;

  private SampleFiles() {}

  private static File shared(String path) {
    return new File(PhonePaths.SHARED_STORAGE, path);
  }

  public static void write() throws IOException {
    for (String folder : Environment.STANDARD_DIRECTORIES) {
      Files.createDirectories(shared(folder).toPath());
    }
    for (int index = 0; index < PHOTOS.size(); index++) {
      Files.createDirectories(PHOTOS.get(index).toPath().getParent());
      Files.write(PHOTOS.get(index).toPath(), photo(index));
    }
    Files.write(SOUND.toPath(), silence());
    Files.writeString(TEXT.toPath(), "This is a sample document.\n");
  }

  static String mimeType(File file) {
    return file.isDirectory()
        ? DocumentsContract.Document.MIME_TYPE_DIR
        : Objects.requireNonNullElse(
            URLConnection.guessContentTypeFromName(file.getName()), "application/octet-stream");
  }

  /** A sun over a field, whose colours depend on {@code number}. */
  public static Bitmap picture(int width, int height, int number) {
    Bitmap bitmap = Bitmap.createBitmap(width, height, Bitmap.Config.ARGB_8888);
    Canvas canvas = new Canvas(bitmap);
    Paint paint = new Paint();
    canvas.drawColor(Color.HSVToColor(new float[] {200 + 50 * number, 0.4f, 0.95f}));
    paint.setColor(Color.YELLOW);
    canvas.drawCircle(width * (number + 1) / 4f, height / 3f, height / 8f, paint);
    paint.setColor(Color.HSVToColor(new float[] {120 - 40 * number, 0.6f, 0.6f}));
    canvas.drawRect(0, height * 2 / 3f, width, height, paint);
    return bitmap;
  }

  /** A picture as JPEG. */
  public static byte[] photo(int number) {
    ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
    Bitmap bitmap = picture(PHOTO_WIDTH, PHOTO_HEIGHT, number);
    bitmap.compress(Bitmap.CompressFormat.JPEG, 80, jpeg);
    bitmap.recycle();
    return jpeg.toByteArray();
  }

  /** A WAV file of one channel and 16 bits. */
  private static byte[] silence() {
    int size = SAMPLES_PER_SECOND * SOUND_MILLIS / 1000 * Short.BYTES;
    ByteBuffer wav = ByteBuffer.allocate(44 + size).order(ByteOrder.LITTLE_ENDIAN);
    wav.put("RIFF".getBytes(StandardCharsets.US_ASCII)).putInt(36 + size);
    wav.put("WAVEfmt ".getBytes(StandardCharsets.US_ASCII))
        .putInt(16)
        .putShort((short) 1)
        .putShort((short) 1);
    wav.putInt(SAMPLES_PER_SECOND)
        .putInt(SAMPLES_PER_SECOND * Short.BYTES)
        .putShort((short) Short.BYTES)
        .putShort((short) Short.SIZE);
    wav.put("data".getBytes(StandardCharsets.US_ASCII)).putInt(size);
    return wav.array();
  }
}
