package tapswarm.translator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.ZipFile;
import tapswarm.translator.apk.App;
import tapswarm.translator.apk.Hierarchy;
import tapswarm.translator.classes.ClassTranslator;
import tapswarm.translator.coverage.CodeMap;
import tapswarm.translator.coverage.OwnCode;
import tapswarm.translator.coverage.ProbeMap;
import tapswarm.translator.coverage.ProbedClass;

/** One run, from the APKs to app.jar, classes.jar and code.json. */
final class Translation {
  private Translation() {}

  /** {@code gaps} is told of each method that is not translated, and each class not measured. */
  static void run(Options options, Consumer<String> gaps) throws IOException {
    App app = new App(options.apks());
    List<ZipFile> platform = new ArrayList<>();
    try {
      for (Path jar : options.platform()) {
        platform.add(new ZipFile(jar.toFile()));
      }
      write(app, new ClassTranslator(app, new Hierarchy(app, platform)), options, gaps);
    } finally {
      for (ZipFile jar : platform) {
        jar.close();
      }
    }
  }

  private static void write(
      App app, ClassTranslator translator, Options options, Consumer<String> gaps)
      throws IOException {
    OwnCode ownCode = new OwnCode(options.packageName(), options.activities());
    List<ProbeMap> probeMaps = new ArrayList<>();
    Path out = Files.createDirectories(options.out());
    try (Jar all = new Jar(out.resolve("app.jar"));
        Jar own = new Jar(out.resolve("classes.jar"))) {
      for (String name : app.classes().keySet()) {
        ClassTranslator.Translated translated = translator.translate(name);
        translated.gaps().forEach(gaps);
        byte[] classFile = translated.classFile();
        if (ownCode.includes(name, app.classes().get(name).getAccessFlags())) {
          try {
            ProbedClass probed = ProbedClass.of(classFile);
            probeMaps.add(probed.map());
            own.add(name + ".class", probed.plain());
            classFile = probed.withProbes();
          } catch (ProbedClass.Unmeasurable refusal) {
            gaps.accept(
                name.replace('/', '.')
                    + " is left out of code coverage: "
                    + refusal.getMessage()
                    + ".");
          }
        }
        all.add(name + ".class", classFile);
      }
      for (Map.Entry<String, byte[]> resource : app.resources().entrySet()) {
        all.add(resource.getKey(), resource.getValue());
      }
    }
    Files.writeString(out.resolve("code.json"), new CodeMap(probeMaps).toJson());
  }
}
