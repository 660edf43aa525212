package tapswarm.runner.phone;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import tapswarm.boot.Probes;

/** Writes the probes that were hit in the format of JaCoCo's {@code .exec} files. */
final class ExecutionData {
  private static final int HEADER_BLOCK = 0x01;
  private static final int CLASS_BLOCK = 0x11;
  private static final char MAGIC = 0xC0C0;
  private static final char FORMAT_VERSION = 0x1007;

  private ExecutionData() {}

  /** What was hit since the last call. Empty, without even a header, if nothing was. */
  static byte[] take() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    for (Probes.OfClass probes : Probes.all()) {
      BitSet hits = takeHits(probes.hits());
      if (hits.isEmpty()) {
        continue;
      }
      if (bytes.size() == 0) {
        out.writeByte(HEADER_BLOCK);
        out.writeChar(MAGIC);
        out.writeChar(FORMAT_VERSION);
      }
      out.writeByte(CLASS_BLOCK);
      out.writeLong(probes.id());
      out.writeUTF(probes.name());
      int count = probes.hits().length;
      for (; count > 0x7f; count >>>= 7) {
        out.writeByte(0x80 | count & 0x7f);
      }
      out.writeByte(count);
      out.write(Arrays.copyOf(hits.toByteArray(), Math.ceilDiv(probes.hits().length, Byte.SIZE)));
    }
    return bytes.toByteArray();
  }

  private static BitSet takeHits(boolean[] probes) {
    BitSet hits = new BitSet(0);
    for (int probe = 0; probe < probes.length; probe++) {
      if (probes[probe]) {
        probes[probe] = false;
        hits.set(probe);
      }
    }
    return hits;
  }
}
