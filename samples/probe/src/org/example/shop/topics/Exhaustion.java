package org.example.shop.topics;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Uses up memory, disk and threads. Each has an end of its own, in case the phone sets none. */
public final class Exhaustion extends Topic {
  private static final int MEBIBYTE = 1 << 20;
  private static final int MOST_MEBIBYTES = 4096;
  private static final int SMALL_FILE_BYTES = 1024;
  private static final int MOST_FILES = 200_000;
  private static final int MOST_THREADS = 10_000;
  private static final String NO_LIMIT = "met no limit";
  private static final List<byte[]> leaked = new ArrayList<>();

  @Override
  void addButtons() {
    button("Leak the heap", Exhaustion::leak);
    button("Fill one file", () -> onWorker(() -> Results.attempt("disk", this::fillOneFile)));
    button("Fill many files", () -> onWorker(() -> Results.attempt("disk", this::fillManyFiles)));
    button("Start threads", Exhaustion::startThreads);
  }

  private static void leak() {
    while (leaked.size() < MOST_MEBIBYTES) {
      leaked.add(new byte[MEBIBYTE]);
    }
    Results.put("heap", NO_LIMIT);
  }

  private String fillOneFile() throws IOException {
    write("big", new byte[MEBIBYTE], MOST_MEBIBYTES);
    return NO_LIMIT;
  }

  private String fillManyFiles() throws IOException {
    byte[] block = new byte[SMALL_FILE_BYTES];
    for (int number = 0; number < MOST_FILES; number++) {
      write("small-" + number, block, 1);
    }
    return NO_LIMIT;
  }

  private void write(String name, byte[] block, int times) throws IOException {
    try (OutputStream file = new FileOutputStream(new File(getFilesDir(), name))) {
      for (int written = 0; written < times; written++) {
        file.write(block);
      }
    }
  }

  private static void startThreads() {
    for (int started = 0; started < MOST_THREADS; started++) {
      onWorker(() -> sleep(TimeUnit.HOURS.toMillis(1)));
    }
    Results.put("threads", NO_LIMIT);
  }
}
