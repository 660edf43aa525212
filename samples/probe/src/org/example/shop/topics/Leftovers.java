package org.example.shop.topics;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileLock;

/** What a killed process must not leave behind, and must not get round to. */
public final class Leftovers extends Topic {
  private static FileLock lock;

  @Override
  void addButtons() {
    File marker = new File(getFilesDir(), "finished");
    query(
        "Lock",
        () -> {
          lock = new FileOutputStream(new File(getFilesDir(), "lock")).getChannel().lock();
          return lock.isValid();
        });
    button("Start work", () -> onWorker(() -> workAndMark(marker)));
    query("Finished", marker::exists);
  }

  private static void workAndMark(File marker) {
    try {
      sleep(Timers.DELAY_MILLIS);
    } finally {
      try {
        marker.createNewFile();
      } catch (IOException unwritable) {
        Results.put("finished", unwritable);
      }
    }
  }
}
