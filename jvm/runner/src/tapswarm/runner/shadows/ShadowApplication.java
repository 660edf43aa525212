package tapswarm.runner.shadows;

import android.app.Application;
import android.content.Context;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.annotation.Filter;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import tapswarm.runner.app.Hardware;

@Implements(Application.class)
public final class ShadowApplication {
  @RealObject private Application application;

  /** Robolectric's shadows look for the app in this field. */
  @Filter
  @SuppressWarnings("deprecation")
  public void attach(Context base) {
    if (RuntimeEnvironment.application == null) {
      RuntimeEnvironment.application = application;
      Hardware.plugIn(base);
    }
  }
}
