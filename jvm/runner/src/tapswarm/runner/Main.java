package tapswarm.runner;

import java.nio.file.Path;
import tapswarm.runner.launch.FrameworkSandbox;

/** Runs one JVM phone. The arguments are the runner's own folder and the phone's home folder. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) throws Exception {
    int status = 1;
    try {
      RuntimeFolder runtime = new RuntimeFolder(Path.of(arguments[0]).toRealPath());
      FrameworkSandbox.create(runtime.platformJar())
          .loadClass("tapswarm.runner.phone.Server")
          .getMethod("serve", Path.class, Path.class)
          .invoke(null, runtime.path(), Path.of(arguments[1]).toRealPath());
      status = 0;
    } catch (Throwable failure) {
      // The app may have replaced System.err.
      failure.printStackTrace(
          new java.io.PrintStream(new java.io.FileOutputStream(java.io.FileDescriptor.err), true));
    } finally {
      // Neither the app's threads nor its shutdown hooks may keep the JVM alive.
      Runtime.getRuntime().halt(status);
    }
  }
}
