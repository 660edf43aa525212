package tapswarm.translator;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import tapswarm.translator.apk.BadApk;

/** A jar whose bytes depend only on what is put in it. */
final class Jar implements Closeable {
  private static final LocalDateTime FIXED_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);
  private static final long MAX_MEGABYTES = 1024;

  private final ZipOutputStream zip;
  private long bytesLeft = MAX_MEGABYTES << 20;

  Jar(Path file) throws IOException {
    zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
    zip.setLevel(Deflater.BEST_SPEED);
  }

  void add(String name, byte[] content) throws IOException {
    bytesLeft -= content.length;
    if (bytesLeft < 0) {
      throw new BadApk(
          "The app's translation is larger than the limit of " + MAX_MEGABYTES + " MB.");
    }
    ZipEntry entry = new ZipEntry(name);
    entry.setTimeLocal(FIXED_TIME);
    zip.putNextEntry(entry);
    zip.write(content);
  }

  @Override
  public void close() throws IOException {
    zip.close();
  }
}
