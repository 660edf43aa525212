package tapswarm.boot;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.data.ExecutionDataWriter;

/**
 * Stands in for the runner's class. At exit it writes to the file that the property `exec` names.
 */
public final class Probes {
  private static final ExecutionDataStore STORE = new ExecutionDataStore();

  static {
    if (System.getProperty("exec") != null) {
      Runtime.getRuntime().addShutdownHook(new Thread(Probes::save));
    }
  }

  private Probes() {}

  public static synchronized boolean[] of(long classId, String name, int count) {
    return STORE.get(classId, name, count).getProbes();
  }

  private static synchronized void save() {
    try (OutputStream out =
        new java.io.BufferedOutputStream(new FileOutputStream(System.getProperty("exec")))) {
      STORE.accept(new ExecutionDataWriter(out));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
