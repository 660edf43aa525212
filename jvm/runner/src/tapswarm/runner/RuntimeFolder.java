package tapswarm.runner;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Where the runner's files are, once {@code tapswarm jvm fetch} has made them. */
public record RuntimeFolder(Path path) {
  public Path platformJar() throws IOException {
    return find("platform", "android-all");
  }

  /** Skia, SQLite and ICU, with their fonts and data. */
  public Path nativeFolder() {
    return path.resolve("native");
  }

  /** Lists, for each compatibility change, the lowest target SDK that has it. */
  public Path compatChanges() {
    return path.resolve("compat-changes.properties");
  }

  public Path find(String folder, String namePrefix) throws IOException {
    try (Stream<Path> files = Files.list(path.resolve(folder))) {
      return files
          .filter(file -> file.getFileName().toString().startsWith(namePrefix))
          .findFirst()
          .orElseThrow(() -> new IOException(path.resolve(folder) + " has no " + namePrefix));
    }
  }
}
