package tapswarm.translator;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The command line. */
record Options(
    Path out, List<Path> platform, String packageName, List<String> activities, List<Path> apks) {
  private static final String USAGE =
      "Usage: --out DIR --platform JAR... --package NAME [--activity CLASS]... --apk FILE...";

  static Options parse(String[] arguments) {
    Map<String, List<String>> values = new HashMap<>();
    for (String flag : List.of("--out", "--platform", "--package", "--activity", "--apk")) {
      values.put(flag, new ArrayList<>());
    }
    for (int index = 0; index < arguments.length; index += 2) {
      if (!values.containsKey(arguments[index]) || index + 1 == arguments.length) {
        throw new IllegalArgumentException(USAGE);
      }
      values.get(arguments[index]).add(arguments[index + 1]);
    }
    if (values.get("--out").size() != 1
        || values.get("--package").size() != 1
        || values.get("--apk").isEmpty()) {
      throw new IllegalArgumentException(USAGE);
    }
    return new Options(
        Path.of(values.get("--out").getFirst()),
        values.get("--platform").stream().map(Path::of).toList(),
        values.get("--package").getFirst(),
        values.get("--activity"),
        values.get("--apk").stream().map(Path::of).toList());
  }
}
