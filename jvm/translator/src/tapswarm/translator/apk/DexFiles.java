package tapswarm.translator.apk;

import com.android.tools.smali.dexlib2.dexbacked.DexBackedDexFile;
import com.android.tools.smali.dexlib2.iface.reference.FieldReference;
import com.android.tools.smali.dexlib2.iface.reference.MethodProtoReference;
import com.android.tools.smali.dexlib2.iface.reference.MethodReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.zip.Adler32;

/** Opens a dex file after the checks of its header and its names that a phone makes. */
final class DexFiles {
  private static final int HEADER_BYTES = 0x70;
  private static final int CHECKSUM_AT = 8;
  private static final int CHECKED_FROM = 12;
  private static final int FILE_SIZE_AT = 32;
  private static final int OLDEST_VERSION = 35;
  private static final int NEWEST_VERSION = 40;
  private static final int MAX_IDS = 65_536;
  private static final int MAX_PARAMETERS = 255;

  private DexFiles() {}

  /** {@code label} names the file in messages. */
  static DexBackedDexFile open(String label, byte[] bytes) {
    checkHeader(label, bytes);
    try {
      DexBackedDexFile dex = new OnceDecodedDex(bytes);
      checkNames(label, dex);
      return dex;
    } catch (BadApk refusal) {
      throw refusal;
    } catch (RuntimeException unreadable) {
      throw corrupt(label, "its tables point to data that is missing or malformed");
    }
  }

  static BadApk corrupt(String label, String reason) {
    return new BadApk(label + " is corrupt: " + reason + ".");
  }

  private static void checkHeader(String label, byte[] bytes) {
    String magic = new String(bytes, 0, Math.min(bytes.length, 8), StandardCharsets.ISO_8859_1);
    if (bytes.length < HEADER_BYTES || !magic.matches("dex\n\\d{3}\0")) {
      throw new BadApk(label + " is not a dex file.");
    }
    int version = Integer.parseInt(magic.substring(4, 7));
    if (version < OLDEST_VERSION || version > NEWEST_VERSION) {
      throw new BadApk(
          "%s has dex version %d, and only versions %d to %d can be read."
              .formatted(label, version, OLDEST_VERSION, NEWEST_VERSION));
    }
    ByteBuffer header = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    long statedSize = Integer.toUnsignedLong(header.getInt(FILE_SIZE_AT));
    if (statedSize != bytes.length) {
      throw corrupt(label, "it has " + bytes.length + " bytes, and its header says " + statedSize);
    }
    Adler32 checksum = new Adler32();
    checksum.update(bytes, CHECKED_FROM, bytes.length - CHECKED_FROM);
    if ((int) checksum.getValue() != header.getInt(CHECKSUM_AT)) {
      throw corrupt(label, "its checksum is wrong");
    }
  }

  private static void checkNames(String label, DexBackedDexFile dex) {
    for (List<?> ids :
        List.of(
            dex.getTypeSection(),
            dex.getProtoSection(),
            dex.getFieldSection(),
            dex.getMethodSection(),
            dex.getClassSection())) {
      if (ids.size() > MAX_IDS) {
        throw corrupt(label, "a table has more than " + MAX_IDS + " entries");
      }
    }
    for (String type : dex.getTypeSection()) {
      requireLegal(label, Names.isType(type), "type", type);
    }
    for (MethodProtoReference proto : dex.getProtoSection()) {
      if (proto.getParameterTypes().size() > MAX_PARAMETERS) {
        throw corrupt(label, "a method has more than " + MAX_PARAMETERS + " parameters");
      }
    }
    for (FieldReference field : dex.getFieldSection()) {
      requireLegal(label, Names.isSimpleName(field.getName()), "field", field.getName());
    }
    for (MethodReference method : dex.getMethodSection()) {
      requireLegal(label, Names.isMethodName(method.getName()), "method", method.getName());
    }
  }

  private static void requireLegal(String label, boolean legal, String what, String name) {
    if (!legal) {
      throw corrupt(label, "\"" + name + "\" is not a legal name for a " + what);
    }
  }

  /** dexlib2 decodes a string at each use, which would be most of a translation's work. */
  private static final class OnceDecodedDex extends DexBackedDexFile {
    private final OptionalIndexedSection<String> strings;

    OnceDecodedDex(byte[] bytes) {
      super(null, bytes);
      OptionalIndexedSection<String> encoded = super.getStringSection();
      String[] decoded = new String[Math.min(encoded.size(), bytes.length / Integer.BYTES)];
      strings =
          new OptionalIndexedSection<>() {
            @Override
            public String get(int index) {
              if (decoded[index] == null) {
                int start = getBuffer().readSmallUint(getOffset(index));
                // dexlib2 allocates the stated length before it reads the text.
                if (getDataBuffer().readerAt(start).readSmallUleb128() > bytes.length - start) {
                  throw new IndexOutOfBoundsException("a string is longer than its file");
                }
                decoded[index] = encoded.get(index);
              }
              return decoded[index];
            }

            @Override
            public String getOptional(int index) {
              return index == -1 ? null : get(index);
            }

            @Override
            public int getOffset(int index) {
              return encoded.getOffset(index);
            }

            @Override
            public int size() {
              return decoded.length;
            }
          };
    }

    @Override
    public OptionalIndexedSection<String> getStringSection() {
      return strings;
    }
  }
}
