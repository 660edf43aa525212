package tapswarm.runner.app;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.stream.Stream;

/** The classes of one process of the app. */
final class AppClassLoader extends ClassLoader {
  static {
    registerAsParallelCapable();
  }

  private final AppCode code;
  private final Class<?> flag;

  AppClassLoader(AppCode code) {
    super(PlatformClassLoader.INSTANCE);
    this.code = code;
    try (InputStream source = ProcessFlag.class.getResourceAsStream("ProcessFlag.class")) {
      byte[] bytes = source.readAllBytes();
      flag = defineClass(ProcessFlag.class.getName(), bytes, 0, bytes.length);
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }

  /** From now on, any of these classes' code unwinds the thread that runs it. */
  void stopCode() {
    try {
      flag.getField("hasEnded").setBoolean(null, true);
    } catch (ReflectiveOperationException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      byte[] bytes = code.classBytes(name);
      return bytes == null
          ? getParent().loadClass(name)
          : defineClass(name, bytes, 0, bytes.length);
    }
  }

  @Override
  public URL getResource(String name) {
    return code.resource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) {
    return Collections.enumeration(Stream.ofNullable(code.resource(name)).toList());
  }
}
