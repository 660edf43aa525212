package tapswarm.runner.ui;

import android.graphics.Rect;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import tapswarm.runner.system.AppWindow;
import tapswarm.runner.system.SystemServer.Scene;

/** Writes the screen's accessibility tree as the XML that a phone's UI Automator gives. */
public final class Dump {
  /** Far beyond any real screen, and within what tapswarm reads. */
  private static final int MAX_NODES = 8000;

  private static final int MAX_DEPTH = 200;
  private static final int MAX_TEXT_CHARS = 20_000;
  private static final int MAX_CHARS = 4 << 20;

  private final StringBuilder xml = new StringBuilder(32 << 10);
  private final Rect display;

  /** The ids of the current window's nodes, since an app's tree can hold a cycle. */
  private final Set<Long> written = new HashSet<>();

  private int nodes;

  private Dump(Scene scene) {
    display = scene.display().bounds();
    xml.append("<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>\n<hierarchy rotation=\"")
        .append(scene.display().rotation())
        .append("\">");
  }

  /** Runs the app's accessibility code, so it must be called on the app's main thread. */
  public static String ofApp(Scene scene) {
    Dump dump = new Dump(scene);
    for (AppWindow window : reachable(scene.windows())) {
      View view = window.root().getView();
      AccessibilityNodeInfo root = view == null ? null : view.createAccessibilityNodeInfo();
      if (root != null) {
        root.setQueryFromAppProcessEnabled(view, true);
        // Only a node that comes through the connection lists every child.
        root.refresh();
        dump.written.clear();
        dump.writeTree(root, 0, 0);
      }
    }
    return dump.finish();
  }

  /** Accessibility leaves out what lies behind a window that takes every touch. */
  private static List<AppWindow> reachable(List<AppWindow> shown) {
    List<AppWindow> reachable = new ArrayList<>();
    for (AppWindow window : shown.reversed()) {
      if (!window.hasFlag(android.view.WindowManager.LayoutParams.FLAG_NOT_TOUCHABLE)) {
        reachable.addFirst(window);
      }
      if (window.isModal()
          || window.frame().contains(shown.getFirst().frame()) && window.hasFocus()) {
        break;
      }
    }
    return reachable;
  }

  /** Another app's screen, or an empty dump while the app has no window. */
  public static String ofSystem(Scene scene) {
    Dump dump = new Dump(scene);
    if (scene.standIn() != null) {
      StandInLayout layout = StandInLayout.of(scene);
      String owner = scene.front().getPackageName();
      dump.open(node(owner, "FrameLayout", null, layout.panel()), 0);
      dump.writeTree(node(owner, "TextView", scene.standIn().text(), layout.text()), 0, 1);
      int index = 1;
      for (var entry : layout.buttons().entrySet()) {
        AccessibilityNodeInfo button =
            node(owner, "Button", entry.getKey().label(), entry.getValue());
        button.setViewIdResourceName(entry.getKey().id());
        button.setClickable(true);
        dump.writeTree(button, index++, 1);
      }
      dump.xml.append("</node>");
    }
    return dump.finish();
  }

  private static AccessibilityNodeInfo node(String owner, String widget, String text, Rect bounds) {
    AccessibilityNodeInfo node = new AccessibilityNodeInfo();
    node.setPackageName(owner);
    node.setClassName("android.widget." + widget);
    node.setText(text);
    node.setBoundsInScreen(bounds);
    node.setEnabled(true);
    return node;
  }

  private String finish() {
    return xml.append("</hierarchy>").toString();
  }

  private void writeTree(AccessibilityNodeInfo node, int index, int depth) {
    open(node, index);
    for (int at = 0; at < node.getChildCount() && depth < MAX_DEPTH && hasRoom(); at++) {
      AccessibilityNodeInfo child = node.getChild(at, 0);
      if (child != null && child.isVisibleToUser() && written.add(child.getSourceNodeId())) {
        writeTree(child, at, depth + 1);
      }
    }
    xml.append("</node>");
  }

  private boolean hasRoom() {
    return nodes < MAX_NODES && xml.length() < MAX_CHARS;
  }

  private void open(AccessibilityNodeInfo node, int index) {
    nodes++;
    Rect bounds = new Rect();
    node.getBoundsInScreen(bounds);
    if (!bounds.intersect(display)) {
      bounds.setEmpty();
    }
    xml.append("\n<node");
    attribute("index", index);
    attribute("text", node.getText());
    attribute("resource-id", node.getViewIdResourceName());
    attribute("class", node.getClassName());
    attribute("package", node.getPackageName());
    attribute("content-desc", node.getContentDescription());
    attribute("checkable", node.isCheckable());
    attribute("checked", node.isChecked());
    attribute("clickable", node.isClickable());
    attribute("enabled", node.isEnabled());
    attribute("focusable", node.isFocusable());
    attribute("focused", node.isFocused());
    attribute("scrollable", node.isScrollable());
    attribute("long-clickable", node.isLongClickable());
    attribute("password", node.isPassword());
    attribute("selected", node.isSelected());
    attribute("visible-to-user", true);
    attribute("bounds", bounds.toShortString());
    attribute("drawing-order", node.getDrawingOrder());
    attribute("hint", node.getHintText());
    attribute("display-id", 0);
    xml.append('>');
  }

  private void attribute(String name, Object value) {
    xml.append(' ').append(name).append("=\"");
    String text = value == null ? "" : String.valueOf(value.toString());
    int end = Math.min(text.length(), MAX_TEXT_CHARS);
    for (int at = 0; at < end; ) {
      int character = text.codePointAt(at);
      at += Character.charCount(character);
      escape(character);
    }
    xml.append('"');
  }

  /** A character that XML cannot hold becomes a dot, as in a phone's dump. */
  private void escape(int character) {
    switch (character) {
      case '&' -> xml.append("&amp;");
      case '<' -> xml.append("&lt;");
      case '>' -> xml.append("&gt;");
      case '"' -> xml.append("&quot;");
      case '\t', '\n', '\r' -> xml.append("&#").append(character).append(';');
      case 0xfffe, 0xffff -> xml.append('.');
      default -> {
        boolean isForbidden = character < ' ' || character >= 0xd800 && character <= 0xdfff;
        xml.appendCodePoint(isForbidden ? '.' : character);
      }
    }
  }
}
