package tapswarm.runner.launch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.robolectric.interceptors.AndroidInterceptors;
import org.robolectric.internal.bytecode.ClassInstrumentor;
import org.robolectric.internal.bytecode.InstrumentationConfiguration;
import org.robolectric.internal.bytecode.Interceptors;
import org.robolectric.internal.bytecode.Sandbox;
import org.robolectric.internal.bytecode.ShadowMap;
import org.robolectric.internal.bytecode.UrlResourceProvider;

/** Makes the class loader in which Android's framework, its shadows and the phone itself live. */
public final class FrameworkSandbox {
  public static final int API_LEVEL = 35;

  private static final List<String> SHARED_PACKAGES =
      List.of(
          "org.bouncycastle.",
          "org.objectweb.asm.",
          "org.robolectric.manifest.",
          "org.robolectric.res.",
          "org.w3c.",
          "org.xml.",
          "tapswarm.boot.",
          "tapswarm.runner.launch.");

  /** The rest of the platform's jar is instrumented already. */
  private static final List<String> LATE_PACKAGES =
      List.of(
          "com.android.i18n.",
          "com.android.icu.",
          "com.android.org.kxml2.",
          "org.ccil.cowan.tagsoup.");

  private FrameworkSandbox() {}

  public static ClassLoader create(Path platformJar) throws IOException {
    Interceptors interceptors = new Interceptors(AndroidInterceptors.all());
    InstrumentationConfiguration.Builder configuration = InstrumentationConfiguration.newBuilder();
    configuration.doNotAcquireClass("org.robolectric.shadow.api.ShadowPicker");
    LATE_PACKAGES.forEach(configuration::addInstrumentedPackage);
    interceptors.getAllMethodRefs().forEach(configuration::addInterceptedMethod);
    SHARED_PACKAGES.forEach(configuration::doNotAcquirePackage);
    Sandbox sandbox =
        new Sandbox(
            configuration.build(),
            new UrlResourceProvider(platformJar.toUri().toURL()),
            new ClassInstrumentor());
    ClassLoader loader = sandbox.getRobolectricClassLoader();

    ShadowSelection shadows = new ShadowSelection();
    JdkPatches.instrumentation().addTransformer(new FrameworkLinker(loader, shadows));
    sandbox.configure(
        new NativeStubs(ShadowMap.createFromShadowProviders(List.of(shadows)), interceptors),
        interceptors);
    Thread.currentThread().setContextClassLoader(loader);
    return loader;
  }
}
