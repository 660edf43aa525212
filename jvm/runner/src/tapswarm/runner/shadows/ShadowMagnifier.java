package tapswarm.runner.shadows;

import android.widget.Magnifier;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;

/** The lens over a text cursor copies pixels from its window's surface, and there is none. */
@Implements(Magnifier.class)
public final class ShadowMagnifier {
  @Implementation
  public void show(float sourceX, float sourceY, float lensX, float lensY) {}
}
