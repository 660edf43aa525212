package tapswarm.translator.apk;

import com.android.tools.smali.dexlib2.dexbacked.DexBackedClassDef;
import com.android.tools.smali.dexlib2.dexbacked.DexBackedDexFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The code and the Java resources of an app's APKs. Of two with one name, the first counts. */
public final class App {
  private static final int MEGABYTE = 1 << 20;
  private static final int MAX_DEX_MEGABYTES = 192;
  private static final int MAX_RESOURCE_MEGABYTES = 128;

  /** Android's own parts of an APK, and what would change how the JVM reads a jar. */
  private static final Pattern NOT_A_RESOURCE =
      Pattern.compile(
          "(res|assets|lib)/.*|AndroidManifest\\.xml|resources\\.arsc|.*\\.(dex|class)|.*/"
              + "|(?i:META-INF/(MANIFEST\\.MF|INDEX\\.LIST|[^/]*\\.(SF|RSA|DSA|EC)))",
          Pattern.DOTALL);

  private static final Pattern LEAVES_ITS_FOLDER = Pattern.compile("^/|(^|/)\\.\\.(/|$)|\\\\");

  private final List<DexBackedDexFile> dexFiles = new ArrayList<>();
  private final SortedMap<String, DexBackedClassDef> classes = new TreeMap<>();
  private final SortedMap<String, byte[]> resources = new TreeMap<>();
  private final Allowance dexAllowance = new Allowance("dex files", MAX_DEX_MEGABYTES);
  private final Allowance resourceAllowance =
      new Allowance("Java resources", MAX_RESOURCE_MEGABYTES);

  public App(List<Path> apks) {
    for (Path apk : apks) {
      try (ZipFile zip = new ZipFile(apk.toFile())) {
        readCode(apk, zip);
        readResources(zip);
      } catch (IOException | IllegalArgumentException unreadable) {
        throw new BadApk(
            apk.getFileName() + " cannot be read as an APK: " + unreadable.getMessage() + ".");
      }
    }
    if (dexFiles.isEmpty()) {
      throw new BadApk(
          apks.getFirst().getFileName() + " has no classes.dex, so it has no code to run.");
    }
  }

  public List<DexBackedDexFile> dexFiles() {
    return dexFiles;
  }

  /** By their names in the JVM's form, such as {@code a/b/C}. */
  public SortedMap<String, DexBackedClassDef> classes() {
    return classes;
  }

  public SortedMap<String, byte[]> resources() {
    return resources;
  }

  /** dexlib2 reads lazily, so damage shows as some unchecked exception wherever it is first met. */
  public static <T> T reading(String what, Supplier<T> work) {
    try {
      return work.get();
    } catch (BadApk refusal) {
      throw refusal;
    } catch (RuntimeException damage) {
      BadApk refusal = new BadApk("The app's dex is corrupt: " + what + " cannot be read.");
      refusal.initCause(damage);
      throw refusal;
    }
  }

  /** Like Android, this reads classes.dex, classes2.dex and so on, up to the first gap. */
  private void readCode(Path apk, ZipFile zip) throws IOException {
    for (int number = 1; ; number++) {
      ZipEntry entry = zip.getEntry("classes" + (number == 1 ? "" : number) + ".dex");
      if (entry == null) {
        return;
      }
      String label = entry.getName() + " in " + apk.getFileName();
      DexBackedDexFile dex = DexFiles.open(label, dexAllowance.read(zip, entry));
      dexFiles.add(dex);
      for (int index = 0; index < dex.getClassSection().size(); index++) {
        int position = index;
        DexBackedClassDef definition =
            reading("a class", () -> dex.getClassSection().get(position));
        String type = reading("a class's name", definition::getType);
        if (!type.startsWith("L")) {
          throw DexFiles.corrupt(label, "it defines " + type + " as a class");
        }
        classes.putIfAbsent(Names.internal(type), definition);
      }
    }
  }

  private void readResources(ZipFile zip) throws IOException {
    for (ZipEntry entry : Collections.list(zip.entries())) {
      String name = entry.getName();
      boolean wanted =
          !NOT_A_RESOURCE.matcher(name).matches() && !LEAVES_ITS_FOLDER.matcher(name).find();
      if (wanted && !resources.containsKey(name)) {
        resources.put(name, resourceAllowance.read(zip, entry));
      }
    }
  }

  /** Bounds what is unpacked, whatever sizes the archive states. */
  private static final class Allowance {
    private final String contents;
    private final int megabytes;
    private int bytesLeft;

    Allowance(String contents, int megabytes) {
      this.contents = contents;
      this.megabytes = megabytes;
      bytesLeft = megabytes * MEGABYTE;
    }

    byte[] read(ZipFile zip, ZipEntry entry) throws IOException {
      if (entry.getSize() > bytesLeft) {
        throw new BadApk(
            "The app's " + contents + " unpack to more than the limit of " + megabytes + " MB.");
      }
      try (InputStream in = zip.getInputStream(entry)) {
        byte[] bytes = in.readNBytes((int) entry.getSize());
        if (bytes.length != entry.getSize() || in.read() != -1) {
          throw new IOException(
              entry.getName() + " does not have the size that the archive states");
        }
        bytesLeft -= bytes.length;
        return bytes;
      }
    }
  }
}
