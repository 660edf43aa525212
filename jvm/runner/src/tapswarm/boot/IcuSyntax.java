package tapswarm.boot;

import java.util.Locale;
import java.util.regex.Pattern;

/** Android's regular expressions are ICU's. This says the same in the JDK's dialect. */
public final class IcuSyntax {
  private IcuSyntax() {}

  /** ICU's character classes, such as {@code \w}, always know Unicode. */
  public static int flags(int flags) {
    return AppThread.current() == null ? flags : flags | Pattern.UNICODE_CHARACTER_CLASS;
  }

  /** Drops comments such as {@code (?#note)}, and rewrites classes such as {@code [:alpha:]}. */
  public static String pattern(String icu, int flags) {
    if (icu == null || (flags & Pattern.LITERAL) != 0 || AppThread.current() == null) {
      return icu;
    }
    StringBuilder java = new StringBuilder();
    int depth = 0;
    for (int at = 0; at < icu.length(); ) {
      int next = at + 1;
      int nameEnd = icu.startsWith("[:", at) ? endOfClassName(icu, at + 2) : -1;
      if (icu.startsWith("\\Q", at)) {
        int end = icu.indexOf("\\E", at);
        next = end < 0 ? icu.length() : end + 2;
      } else if (icu.regionMatches(true, at, "\\p{", 0, 3) && needsPrefix(icu, at + 3)) {
        java.append(icu, at, at + 3).append("Is");
        at += 3;
        continue;
      } else if (icu.charAt(at) == '\\') {
        next = Math.min(at + 2, icu.length());
      } else if (depth == 0 && icu.startsWith("(?#", at) && icu.indexOf(')', at) > 0) {
        at = icu.indexOf(')', at) + 1;
        continue;
      } else if (nameEnd > 0) {
        String name = icu.substring(at + 2, nameEnd).toLowerCase(Locale.ROOT);
        java.append("\\p{Is").append(name).append('}');
        at = nameEnd + 2;
        continue;
      } else if (icu.charAt(at) == '[') {
        depth++;
      } else if (icu.charAt(at) == ']' && depth > 0) {
        depth--;
      }
      java.append(icu, at, next);
      at = next;
    }
    return java.toString();
  }

  /** The JDK wants {@code Is} before a script or a property, as in {@code \p{IsHan}}. */
  private static boolean needsPrefix(String icu, int start) {
    String name = icu.substring(start, Math.max(start, icu.indexOf('}', start)));
    return name.length() > 2
        && !name.contains("=")
        && !name.startsWith("Is")
        && !name.startsWith("In")
        && !name.startsWith("java")
        && !name.equals("ASCII");
  }

  /** Where the closing {@code :]} starts, or -1 unless only letters come before it. */
  private static int endOfClassName(String icu, int start) {
    int end = start;
    while (end < icu.length() && Character.isLetter(icu.charAt(end))) {
      end++;
    }
    return end > start && icu.startsWith(":]", end) ? end : -1;
  }
}
