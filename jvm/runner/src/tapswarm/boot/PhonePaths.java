package tapswarm.boot;

import java.io.File;
import java.nio.charset.StandardCharsets;

/**
 * Lets the app use a phone's paths, such as {@code /sdcard}. They are turned into paths under the
 * phone's home folder only when a file is touched, so the app sees the same ones on every phone.
 */
public final class PhonePaths {
  public static final String SHARED_STORAGE = "/storage/emulated/0";

  /** Each of a phone's folders, and then the folder that it is a link to. */
  private static final String[][] FOLDERS = {
    {SHARED_STORAGE, SHARED_STORAGE},
    {"/sdcard", SHARED_STORAGE},
    {"/mnt/sdcard", SHARED_STORAGE},
    {"/storage/self/primary", SHARED_STORAGE},
    {"/data/user/0", "/data/user/0"},
    {"/data/data", "/data/user/0"},
    {"/data/user_de/0", "/data/user_de/0"},
  };

  private static final String FONTS = "/system/fonts";

  private static volatile String root;
  private static volatile String fonts;

  private PhonePaths() {}

  /** Both are canonical paths of the host. */
  public static void setFolders(String storage, String systemFonts) {
    fonts = systemFonts;
    root = storage;
  }

  public static String onHost(String path) {
    if (root == null || path == null || path.startsWith(root)) {
      return path;
    }
    if (path.equals("/data")) {
      return root.concat(path);
    }
    if (path.startsWith("/proc/") && path.endsWith("/cmdline")) {
      return root.concat("/cmdline");
    }
    if (path.startsWith(FONTS)) {
      return fonts.concat(path.substring(FONTS.length()));
    }
    for (String[] folder : FOLDERS) {
      int end = folder[0].length();
      if (path.startsWith(folder[0]) && (path.length() == end || path.charAt(end) == '/')) {
        return root.concat(folder[1]).concat(path.substring(end));
      }
    }
    return path;
  }

  public static File onHost(File file) {
    String path = file.getPath();
    String mapped = onHost(path);
    return mapped.equals(path) ? file : new File(mapped);
  }

  public static byte[] onHost(byte[] path) {
    String text = new String(path, StandardCharsets.UTF_8);
    String mapped = onHost(text);
    return mapped.equals(text) ? path : mapped.getBytes(StandardCharsets.UTF_8);
  }

  public static String onPhone(String path) {
    boolean isInside = root != null && path.startsWith(root) && path.startsWith("/", root.length());
    return isInside ? path.substring(root.length()) : path;
  }

  /** For the messages of exceptions, which name the paths that were really used. */
  public static String withoutRoot(String text) {
    return root == null ? text : text.replace(root, "");
  }

  public static byte[] onPhone(byte[] path) {
    return onPhone(new String(path, StandardCharsets.UTF_8)).getBytes(StandardCharsets.UTF_8);
  }
}
