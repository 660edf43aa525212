package tapswarm.runner.providers;

import android.content.ContentProvider;

/** A provider of another app, which has nothing to set up before its first call. */
abstract class SystemProvider extends ContentProvider {
  @Override
  public boolean onCreate() {
    return true;
  }

  /** The superclass has this, but Robolectric hides it from javac. A provider has no shadow. */
  @Override
  public Object $$robo$getData() {
    return null;
  }
}
