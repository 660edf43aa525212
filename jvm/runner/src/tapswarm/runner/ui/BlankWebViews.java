package tapswarm.runner.ui;

import android.graphics.Rect;
import android.os.Bundle;
import android.view.KeyEvent;
import android.view.ViewGroup;
import android.webkit.WebSettings;
import android.webkit.WebView;
import android.webkit.WebViewFactoryProvider;
import android.webkit.WebViewProvider;
import java.lang.reflect.Method;
import org.robolectric.fakes.RoboWebSettings;
import tapswarm.runner.log.OwnLimits;
import tapswarm.runner.system.IdleServices;

/** A WebView that takes its place on the screen and every call, and shows nothing. */
public final class BlankWebViews {
  private final WebView view;
  private final WebView.PrivateAccess asPlainView;
  private final WebSettings settings = new RoboWebSettings();
  private final WebViewProvider.ViewDelegate drawing =
      IdleServices.proxy(WebViewProvider.ViewDelegate.class, this::actAsPlainView);
  private final WebViewProvider.ScrollDelegate scrolling =
      IdleServices.of(WebViewProvider.ScrollDelegate.class);
  private String url;

  private BlankWebViews(WebView view, WebView.PrivateAccess asPlainView) {
    this.view = view;
    this.asPlainView = asPlainView;
    settings.setUserAgentString("Mozilla/5.0 (Linux; Android 15; JVM phone; wv) Mobile");
  }

  public static WebViewFactoryProvider factory() {
    return IdleServices.proxy(
        WebViewFactoryProvider.class,
        (proxy, method, arguments) ->
            switch (method.getName()) {
              case "createWebView" -> {
                var blank =
                    new BlankWebViews((WebView) arguments[0], (WebView.PrivateAccess) arguments[1]);
                yield IdleServices.proxy(WebViewProvider.class, blank::answer);
              }
              case "getStatics" -> IdleServices.of(WebViewFactoryProvider.Statics.class);
              default ->
                  throw new tapswarm.boot.Unsupported(
                      "WebView's " + method.getName() + " is not there");
            });
  }

  private Object answer(Object proxy, Method method, Object[] arguments) {
    return switch (method.getName()) {
      case "getViewDelegate" -> drawing;
      case "getScrollDelegate" -> scrolling;
      case "getSettings" -> settings;
      case "getUrl", "getOriginalUrl" -> url;
      case "getTitle" -> "";
      case "getProgress" -> 100;
      case "getScale" -> view.getResources().getDisplayMetrics().density;
      case "getHitTestResult" -> new WebView.HitTestResult();
      case "loadUrl", "postUrl", "loadData", "loadDataWithBaseURL" -> {
        url = method.getName().endsWith("Url") ? (String) arguments[0] : "about:blank";
        OwnLimits.note("The content of a WebView is not shown");
        yield null;
      }
      default -> {
        if (method.getReturnType().getName().matches("android\\.(webkit|print)\\..*(List|Adapter)")
            && method.getName().matches("(copy|create).*")) {
          throw new tapswarm.boot.Unsupported("WebView's " + method.getName() + " is not there");
        }
        yield IdleServices.nothing(method);
      }
    };
  }

  private Object actAsPlainView(Object proxy, Method method, Object[] arguments) {
    return switch (method.getName()) {
      case "setFrame" ->
          asPlainView.super_setFrame(
              (int) arguments[0], (int) arguments[1], (int) arguments[2], (int) arguments[3]);
      case "setLayoutParams" -> {
        asPlainView.super_setLayoutParams((ViewGroup.LayoutParams) arguments[0]);
        yield null;
      }
      case "dispatchKeyEvent" -> asPlainView.super_dispatchKeyEvent((KeyEvent) arguments[0]);
      case "requestFocus" ->
          asPlainView.super_requestFocus((int) arguments[0], (Rect) arguments[1]);
      case "performLongClick" -> asPlainView.super_performLongClick();
      case "performAccessibilityAction" ->
          asPlainView.super_performAccessibilityAction((int) arguments[0], (Bundle) arguments[1]);
      case "getHandler", "findFocus" -> arguments[0];
      case "onTouchEvent" -> true;
      default -> IdleServices.nothing(method);
    };
  }
}
