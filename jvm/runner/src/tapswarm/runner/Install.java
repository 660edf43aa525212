package tapswarm.runner;

import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.Properties;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** Unpacks once what every phone would otherwise unpack for itself at each start. */
public final class Install {
  private Install() {}

  public static void main(String[] arguments) throws Exception {
    RuntimeFolder runtime = new RuntimeFolder(Path.of(arguments[0]));
    packBootClasses(runtime.path());
    Path natives = runtime.nativeFolder();
    String processor = System.getProperty("os.arch").replace("amd64", "x86_64");
    try (ZipFile platform = new ZipFile(runtime.platformJar().toFile());
        ZipFile fonts = new ZipFile(runtime.find("lib", "nativeruntime-dist").toFile())) {
      unpack(platform, "native/linux/" + processor + "/", natives);
      unpack(platform, "icu/", natives.resolve("icu"));
      unpack(platform, "hyphen-data/", natives.resolve("hyphen-data"));
      unpack(fonts, "fonts/", natives.resolve("fonts"));
      try (Writer out = Files.newBufferedWriter(runtime.compatChanges())) {
        compatChanges(platform).store(out, null);
      }
    }
  }

  private static void packBootClasses(Path folder) throws IOException {
    try (ZipFile runner = new ZipFile(folder.resolve("runner.jar").toFile());
        ZipOutputStream boot =
            new ZipOutputStream(Files.newOutputStream(folder.resolve("boot.jar")))) {
      for (ZipEntry entry : Collections.list(runner.entries())) {
        if (entry.getName().startsWith("tapswarm/boot/")) {
          boot.putNextEntry(new ZipEntry(entry.getName()));
          runner.getInputStream(entry).transferTo(boot);
        }
      }
    }
  }

  private static void unpack(ZipFile jar, String prefix, Path folder) throws IOException {
    int found = 0;
    for (ZipEntry entry : Collections.list(jar.entries())) {
      if (entry.isDirectory() || !entry.getName().startsWith(prefix)) {
        continue;
      }
      found++;
      Path file = folder.resolve(entry.getName().substring(prefix.length()));
      if (!Files.exists(file) || Files.size(file) != entry.getSize()) {
        Files.createDirectories(file.getParent());
        try (InputStream content = jar.getInputStream(entry)) {
          Files.copy(content, file, StandardCopyOption.REPLACE_EXISTING);
        }
      }
    }
    if (found == 0) {
      throw new IOException(jar.getName() + " holds nothing under " + prefix);
    }
  }

  /** Reads the table that Android's build leaves beside each class with a {@code @ChangeId}. */
  private static Properties compatChanges(ZipFile platform) throws Exception {
    Properties lowestTargets = new Properties();
    DocumentBuilder parser = DocumentBuilderFactory.newInstance().newDocumentBuilder();
    for (ZipEntry entry : Collections.list(platform.entries())) {
      if (!entry.getName().endsWith("_compat_config.xml")) {
        continue;
      }
      NodeList changes =
          parser.parse(platform.getInputStream(entry)).getElementsByTagName("compat-change");
      for (int index = 0; index < changes.getLength(); index++) {
        Element change = (Element) changes.item(index);
        lowestTargets.setProperty(change.getAttribute("id"), String.valueOf(lowestTarget(change)));
      }
    }
    return lowestTargets;
  }

  private static int lowestTarget(Element change) {
    if (change.getAttribute("disabled").equals("true")) {
      return Integer.MAX_VALUE;
    }
    if (change.hasAttribute("enableAfterTargetSdk")) {
      return Integer.parseInt(change.getAttribute("enableAfterTargetSdk")) + 1;
    }
    String since = change.getAttribute("enableSinceTargetSdk");
    return since.isEmpty() ? 0 : Integer.parseInt(since);
  }
}
