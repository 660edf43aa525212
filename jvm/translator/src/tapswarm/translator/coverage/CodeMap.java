package tapswarm.translator.coverage;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import tapswarm.translator.apk.Names;

/** Numbers the methods and lines of the app's own code, and writes code.json. */
public final class CodeMap {
  private static final int VERSION = 1;

  /** Classes of one source file share its lines, as they do in JaCoCo's counts. */
  private record Line(String packageName, String sourceFile, int number) {
    Line(ProbeMap owner, int number) {
      this(Names.packageOf(owner.name), owner.sourceFile, number);
    }
  }

  private final SortedMap<String, List<ProbeMap>> packages = new TreeMap<>();
  private final Map<String, ProbeMap> classes = new TreeMap<>();
  private final Map<String, Integer> firstMethodIds = new HashMap<>();
  private final Map<Line, Integer> lineIds = new HashMap<>();

  public CodeMap(List<ProbeMap> maps) {
    for (ProbeMap map : maps) {
      packages.computeIfAbsent(Names.packageOf(map.name), unseen -> new ArrayList<>()).add(map);
      classes.put(map.name, map);
    }
    for (ProbeMap map : maps) {
      map.probes.forEach(probe -> probe.inlined().forEach(this::countInOrigin));
    }
  }

  /** A line counts even if it has code only where it is inlined, as an inline lambda's has. */
  private void countInOrigin(ProbeMap.InlinedLine inlined) {
    ProbeMap origin = classes.get(inlined.className());
    if (origin != null && spans(origin.lines, inlined.line())) {
      origin.lines.add(inlined.line());
    }
  }

  private static boolean spans(SortedSet<Integer> lines, int line) {
    return !lines.isEmpty() && lines.first() <= line && line <= lines.last();
  }

  public String toJson() {
    String packageList = numberPackages();
    StringJoiner classList = new StringJoiner(",\n", "[\n", "]");
    for (ProbeMap map : classes.values()) {
      StringJoiner probes = new StringJoiner(",", "[", "]");
      map.probes.forEach(probe -> probes.add(describe(map, probe)));
      StringJoiner methods = new StringJoiner(",", "[", "]");
      map.methodNames.forEach(
          pair -> methods.add("[" + quote(pair.getFirst()) + "," + quote(pair.getLast()) + "]"));
      if (!map.probes.isEmpty()) {
        classList.add(
            "{\"id\":\"%016x\",\"name\":%s,\"first_method\":%d,\"methods\":%s,\"probes\":%s}"
                .formatted(map.id, quote(map.name), firstMethodIds.get(map.name), methods, probes));
      }
    }
    return "{\"version\":"
        + VERSION
        + ",\"packages\":"
        + packageList
        + ",\"classes\":"
        + classList
        + "}\n";
  }

  private String numberPackages() {
    StringJoiner list = new StringJoiner(",\n", "[\n", "]");
    int methodCount = 0;
    for (Map.Entry<String, List<ProbeMap>> entry : packages.entrySet()) {
      int methodsBefore = methodCount;
      int linesBefore = lineIds.size();
      for (ProbeMap map : entry.getValue()) {
        firstMethodIds.put(map.name, methodCount);
        methodCount += map.methods.size();
        map.lines.forEach(number -> lineIds.putIfAbsent(new Line(map, number), lineIds.size()));
      }
      if (methodCount > methodsBefore) {
        list.add(
            "{\"name\":"
                + quote(entry.getKey().replace('/', '.'))
                + ",\"methods\":"
                + (methodCount - methodsBefore)
                + ",\"lines\":"
                + (lineIds.size() - linesBefore)
                + "}");
      }
    }
    return list.toString();
  }

  private String describe(ProbeMap map, ProbeMap.Probe probe) {
    SortedSet<Integer> methods = new TreeSet<>();
    SortedSet<Integer> lines = new TreeSet<>();
    if (probe.method() >= 0) {
      methods.add(firstMethodIds.get(map.name) + probe.method());
    }
    probe.lines().forEach(number -> lines.add(lineIds.get(new Line(map, number))));
    // Running an inlined copy covers the line that it is a copy of, and each method around that.
    for (ProbeMap.InlinedLine inlined : probe.inlined()) {
      ProbeMap origin = classes.get(inlined.className());
      if (origin != null && spans(origin.lines, inlined.line())) {
        lines.add(lineIds.get(new Line(origin, inlined.line())));
        for (int method = 0; method < origin.methods.size(); method++) {
          if (spans(origin.methods.get(method), inlined.line())) {
            methods.add(firstMethodIds.get(origin.name) + method);
          }
        }
      }
    }
    return ("{\"methods\":" + methods + ",\"lines\":" + lines + "}").replace(" ", "");
  }

  /** Dex allows no character in a name that JSON would have to escape. */
  private static String quote(String name) {
    return '"' + name + '"';
  }
}
