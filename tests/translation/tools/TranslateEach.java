package tapswarm.translator;

import java.io.IOException;
import java.util.Arrays;
import tapswarm.translator.apk.BadApk;

/**
 * {@code OUT PACKAGE APK...}: translates each APK by itself, all in one JVM to save time, and
 * prints each outcome. Any failure but a refusal ends it, running out of memory included.
 */
public final class TranslateEach {
  private TranslateEach() {}

  public static void main(String[] arguments) throws IOException {
    for (String apk : Arrays.copyOfRange(arguments, 2, arguments.length)) {
      String[] options = {"--out", arguments[0], "--package", arguments[1], "--apk", apk};
      try {
        Translation.run(Options.parse(options), gap -> {});
        System.out.println("translated");
      } catch (BadApk refusal) {
        System.out.println("refused");
      }
    }
  }
}
