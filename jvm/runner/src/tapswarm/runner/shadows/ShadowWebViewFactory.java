package tapswarm.runner.shadows;

import android.webkit.WebViewFactory;
import android.webkit.WebViewFactoryProvider;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import tapswarm.runner.ui.BlankWebViews;

@Implements(WebViewFactory.class)
public final class ShadowWebViewFactory {
  @Implementation
  public static WebViewFactoryProvider getProvider() {
    return BlankWebViews.factory();
  }
}
