package tapswarm.runner.phone;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.nio.file.Files;
import java.nio.file.Path;

/** Keeps the JVM's memory level, although bitmaps and classes put no pressure on its collector. */
final class MemoryWatch {
  private static final long GROWTH_BEFORE_COLLECTING = 32L << 20;

  /** What ended processes may leave behind, before the next one could be blamed for it. */
  private static final long MAX_LEAK = 160L << 20;

  private static final long PAGE_BYTES = 4096;
  private static final Path STATISTICS = Path.of("/proc/self/statm");
  private static final MemoryMXBean MEMORY = ManagementFactory.getMemoryMXBean();

  private long residentAfterCollecting;
  private long usedAfterFirstProcess = -1;

  void collectIfGrown() {
    if (resident() > residentAfterCollecting + GROWTH_BEFORE_COLLECTING) {
      collect();
    }
  }

  /** Called when no process is running. */
  boolean hasLeaked() {
    if (usedAfterFirstProcess >= 0 && used() < usedAfterFirstProcess + MAX_LEAK) {
      return false;
    }
    collect();
    if (usedAfterFirstProcess < 0) {
      usedAfterFirstProcess = used();
    }
    return used() >= usedAfterFirstProcess + MAX_LEAK;
  }

  private void collect() {
    System.gc();
    residentAfterCollecting = resident();
  }

  private static long used() {
    return MEMORY.getHeapMemoryUsage().getUsed() + MEMORY.getNonHeapMemoryUsage().getUsed();
  }

  /** 0 where it cannot be read. */
  private static long resident() {
    try {
      return Long.parseLong(Files.readString(STATISTICS).split(" ")[1]) * PAGE_BYTES;
    } catch (IOException unreadable) {
      return 0;
    }
  }
}
