package tapswarm.runner.system;

import android.app.ActivityThread;
import android.app.Application;
import android.content.pm.PackageParser;
import android.content.res.Resources;
import java.nio.file.Path;
import org.robolectric.shadows.ShadowPackageParser;
import org.robolectric.util.ReflectionHelpers;

/** Runs Android's parser of manifests, with the little of the system that it asks for. */
final class ManifestParser {
  /** A label with a font size in it is measured against the current application's display. */
  private static final class SystemApplication extends Application {
    @Override
    public Resources getResources() {
      return Resources.getSystem();
    }

    /** The superclass has this, but Robolectric hides it from javac. */
    @Override
    public Object $$robo$getData() {
      return null;
    }
  }

  private ManifestParser() {}

  static PackageParser.Package parse(Path apk) {
    ActivityThread thread = ReflectionHelpers.callConstructor(ActivityThread.class);
    ReflectionHelpers.setField(thread, "mInitialApplication", new SystemApplication());
    offer(thread, new SplitPermissions());
    try {
      return ShadowPackageParser.callParsePackage(apk);
    } finally {
      offer(null, null);
    }
  }

  private static void offer(ActivityThread thread, SplitPermissions permissions) {
    ReflectionHelpers.setStaticField(ActivityThread.class, "sCurrentActivityThread", thread);
    ReflectionHelpers.setStaticField(ActivityThread.class, "sPermissionManager", permissions);
  }
}
