package tapswarm.runner.app;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The app's translated classes and Java resources, which all of its processes share. */
public final class AppCode {
  private final Path path;
  private final ZipFile jar;
  private final Set<String> nativeLibraries = new HashSet<>();

  /** Each launch defines the classes anew, so that their statics are fresh. */
  private final Map<String, byte[]> rewritten = new ConcurrentHashMap<>();

  public AppCode(Path translated, List<Path> apks) throws IOException {
    path = translated;
    jar = new ZipFile(translated.toFile());
    for (Path apk : apks) {
      try (ZipFile files = new ZipFile(apk.toFile())) {
        for (ZipEntry entry : Collections.list(files.entries())) {
          if (entry.getName().startsWith("lib/")) {
            nativeLibraries.add(entry.getName().substring(entry.getName().lastIndexOf('/') + 1));
          }
        }
      }
    }
  }

  boolean hasNativeLibrary(String file) {
    return nativeLibraries.contains(file);
  }

  /** Null unless the class is the app's to define. */
  byte[] classBytes(String name) {
    return rewritten.computeIfAbsent(name, this::rewrite);
  }

  private byte[] rewrite(String name) {
    ZipEntry entry = jar.getEntry(name.replace('.', '/') + ".class");
    if (entry == null || name.contains("/") || PlatformClassLoader.has(name)) {
      return null;
    }
    try (InputStream bytes = jar.getInputStream(entry)) {
      return AppCodeRewriter.rewrite(bytes.readAllBytes());
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }

  /** Null if there is none. */
  URL resource(String name) {
    if (name.endsWith(".class") || jar.getEntry(name) == null) {
      return null;
    }
    try {
      return new URI("jar", "file:" + path + "!/" + name, null).toURL();
    } catch (IOException | URISyntaxException malformed) {
      return null;
    }
  }
}
