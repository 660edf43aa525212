package tools;

import java.io.File;
import java.io.IOException;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.analysis.IPackageCoverage;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.tools.ExecFileLoader;

/**
 * {@code CLASSES EXEC PERCENT}: keeps about so many of the hits, and prints as JSON those hits and
 * what JaCoCo's own analyser counts for them.
 */
public final class CountWithJacoco {
  private CountWithJacoco() {}

  public static void main(String[] arguments) throws IOException {
    ExecFileLoader loader = new ExecFileLoader();
    loader.load(new File(arguments[1]));
    int percent = Integer.parseInt(arguments[2]);
    StringJoiner hits = new StringJoiner(",", "{", "}");
    for (ExecutionData data : loader.getExecutionDataStore().getContents()) {
      Random random = new Random(data.getId());
      boolean[] probes = data.getProbes();
      for (int probe = 0; probe < probes.length; probe++) {
        probes[probe] &= random.nextInt(100) < percent;
      }
      Object hit =
          IntStream.range(0, probes.length).filter(probe -> probes[probe]).boxed().toList();
      hits.add("\"%016x\":%s".formatted(data.getId(), hit));
    }
    CoverageBuilder coverage = new CoverageBuilder();
    new Analyzer(loader.getExecutionDataStore(), coverage).analyzeAll(new File(arguments[0]));
    StringJoiner packages = new StringJoiner(",", "{", "}");
    for (IPackageCoverage counted : coverage.getBundle("app").getPackages()) {
      if (counted.containsCode()) {
        packages.add(
            "\"%s\":{\"methods\":%s,\"lines\":%s}"
                .formatted(
                    counted.getName().replace('/', '.'),
                    pair(counted.getMethodCounter()),
                    pair(counted.getLineCounter())));
      }
    }
    System.out.println("{\"hits\":" + hits + ",\"packages\":" + packages + "}");
  }

  private static String pair(ICounter counter) {
    return "[" + counter.getCoveredCount() + "," + counter.getTotalCount() + "]";
  }
}
