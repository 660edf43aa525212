package tapswarm.runner.phone;

import android.app.ActivityThread;
import android.content.res.Configuration;
import android.content.type.DefaultMimeMapFactory;
import android.graphics.Bitmap;
import android.graphics.Typeface;
import android.os.Environment;
import android.os.Looper;
import android.os.SystemProperties;
import android.text.Hyphenator;
import android.util.DisplayMetrics;
import android.view.ThreadedRenderer;
import java.io.IOException;
import java.nio.file.Path;
import java.security.Security;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import libcore.content.type.MimeMap;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.android.Bootstrap;
import org.robolectric.annotation.GraphicsMode;
import org.robolectric.annotation.LooperMode;
import org.robolectric.annotation.ResourcesMode;
import org.robolectric.annotation.SQLiteMode;
import org.robolectric.config.ConfigurationRegistry;
import org.robolectric.nativeruntime.DefaultNativeRuntimeLoader;
import org.robolectric.util.ReflectionHelpers;
import tapswarm.runner.RuntimeFolder;
import tapswarm.runner.launch.FrameworkSandbox;
import tapswarm.runner.system.Display;
import tapswarm.runner.system.KeyStoreProvider;

/** Does once for the JVM what a phone's boot and its zygote do for every app. */
final class Boot {
  /** Libraries that see Robolectric's own fingerprint switch to their code for unit tests. */
  private static final String PROPERTIES =
      """
      dalvik.vm.heapgrowthlimit=192m
      dalvik.vm.heapsize=256m
      debug.sqlite.syncmode=OFF
      debug.sqlite.wal.syncmode=OFF
      ro.build.fingerprint=tapswarm/jvm/jvm:15/JVM/1:user/release-keys
      ro.build.type=user
      ro.debuggable=0
      ro.hardware=jvm
      ro.product.brand=tapswarm
      ro.product.cpu.abilist=arm64-v8a,armeabi-v7a,armeabi
      ro.product.cpu.abilist64=arm64-v8a
      ro.product.manufacturer=tapswarm
      ro.product.model=JVM phone
      ro.sf.lcd_density=%d
      """
          .formatted(Display.DENSITY_DPI);

  /** Loads Skia, SQLite and ICU from where {@code Install} put them, without copying them again. */
  private static final class NativeLibraries extends DefaultNativeRuntimeLoader {
    @SuppressWarnings("restricted")
    void load(RuntimeFolder runtime) throws IOException {
      Path folder = runtime.nativeFolder();
      loaded.set(true);
      ReflectionHelpers.<AtomicReference<Object>>getStaticField(
              DefaultNativeRuntimeLoader.class, "nativeRuntimeLoader")
          .set(this);
      System.setProperty("robolectric.nativeruntime.fontdir", folder.resolve("fonts") + "/");
      System.setProperty("icu.data.path", runtime.find("native/icu", "icudt").toString());
      System.setProperty("icu.locale.default", "en-US");
      System.setProperty("use_base_native_hostruntime", "true");
      System.setProperty("core_native_classes", String.join(",", getCoreClassNatives()));
      System.setProperty("graphics_native_classes", String.join(",", getGraphicsNatives()));
      System.setProperty("method_binding_format", METHOD_BINDING_FORMAT);
      System.load(folder.resolve("libandroid_runtime.so").toString());
      invokeDeferredStaticInitializers();
      setNativeSystemProperty("ro.hyphen.data.dir", folder.resolve("hyphen-data").toString());
      Typeface.loadPreinstalledSystemFontMap();
      Hyphenator.init();
    }
  }

  private Boot() {}

  @SuppressWarnings("deprecation") // Only the system may prepare the main looper.
  static Display android(RuntimeFolder runtime) throws IOException {
    ConfigurationRegistry.instance =
        new ConfigurationRegistry(
            Map.of(
                GraphicsMode.Mode.class, GraphicsMode.Mode.NATIVE,
                LooperMode.Mode.class, LooperMode.Mode.PAUSED,
                ResourcesMode.Mode.class, ResourcesMode.Mode.BINARY,
                SQLiteMode.Mode.class, SQLiteMode.Mode.NATIVE));
    ReflectionHelpers.setStaticField(
        RuntimeEnvironment.class, "apiLevel", FrameworkSandbox.API_LEVEL);
    RuntimeEnvironment.setAndroidFrameworkJarPath(runtime.platformJar());
    PROPERTIES
        .lines()
        .map(line -> line.split("="))
        .forEach(pair -> SystemProperties.set(pair[0], pair[1]));
    new NativeLibraries().load(runtime);
    Security.addProvider(new BouncyCastleProvider());
    Security.addProvider(new KeyStoreProvider());
    MimeMap.setDefaultSupplier(DefaultMimeMapFactory::create);
    // Uri and its builder initialise each other, and only this order works.
    android.net.Uri.parse("");

    Display display = new Display();
    Configuration configuration = display.configuration();
    DisplayMetrics metrics = new DisplayMetrics();
    display.getDisplayInfo(0).getAppMetrics(metrics);
    ReflectionHelpers.setStaticField(Bootstrap.class, "configuration", configuration);
    ReflectionHelpers.setStaticField(Bootstrap.class, "displayMetrics", metrics);
    Bitmap.setDefaultDensity(Display.DENSITY_DPI);
    ThreadedRenderer.sRendererEnabled = false;
    Environment.initForCurrentUser();
    ActivityThread.initializeMainlineModules();
    Looper.prepareMainLooper();
    return display;
  }
}
