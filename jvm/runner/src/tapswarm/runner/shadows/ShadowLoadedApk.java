package tapswarm.runner.shadows;

import android.app.AppComponentFactory;
import android.app.LoadedApk;
import android.content.pm.ApplicationInfo;
import java.util.List;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.util.ReflectionHelpers;
import org.robolectric.util.ReflectionHelpers.ClassParameter;
import tapswarm.runner.app.AppProcess;

@Implements(LoadedApk.class)
public final class ShadowLoadedApk {
  @RealObject private LoadedApk apk;

  /** Gives the translated classes in place of the APK's dex. */
  @Implementation
  public void createOrUpdateClassLoaderLocked(List<String> addedPaths) {
    ClassLoader loader = AppProcess.current().classLoader();
    AppComponentFactory factory =
        ReflectionHelpers.callInstanceMethod(
            apk,
            "createAppFactory",
            ClassParameter.from(ApplicationInfo.class, apk.getApplicationInfo()),
            ClassParameter.from(ClassLoader.class, loader));
    ReflectionHelpers.setField(apk, "mAppComponentFactory", factory);
    ReflectionHelpers.setField(apk, "mDefaultClassLoader", loader);
    ReflectionHelpers.setField(apk, "mClassLoader", loader);
  }
}
