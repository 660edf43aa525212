package tapswarm.boot;

import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** JaCoCo's probes of the app's own classes. They outlive each of the app's processes. */
public final class Probes {
  /** The probes of one class, named as JaCoCo names it. */
  public record OfClass(long id, String name, boolean[] hits) {}

  private static final Map<Long, OfClass> BY_ID = new ConcurrentHashMap<>();

  private Probes() {}

  /** Called by translated code. */
  public static boolean[] of(long classId, String vmName, int count) {
    return BY_ID.computeIfAbsent(classId, id -> new OfClass(id, vmName, new boolean[count])).hits();
  }

  public static Collection<OfClass> all() {
    return BY_ID.values();
  }
}
