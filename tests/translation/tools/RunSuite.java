package tools;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** {@code RESULTS CLASS...}: runs JUnit tests, and writes a line with the outcome of each. */
public final class RunSuite {
  private RunSuite() {}

  public static void main(String[] arguments) throws Exception {
    List<Class<?>> classes = new ArrayList<>();
    for (String name : Arrays.copyOfRange(arguments, 1, arguments.length)) {
      Class<?> type = Class.forName(name, false, RunSuite.class.getClassLoader());
      if (!java.lang.reflect.Modifier.isAbstract(type.getModifiers())) {
        classes.add(type);
      }
    }
    try (PrintWriter results = new PrintWriter(arguments[0], "UTF-8")) {
      JUnitCore junit = new JUnitCore();
      junit.addListener(new Outcomes(results));
      junit.run(classes.toArray(Class<?>[]::new));
    }
    // Some tests leave threads behind.
    System.exit(0);
  }

  private static final class Outcomes extends RunListener {
    private final PrintWriter results;
    private String outcome;

    Outcomes(PrintWriter results) {
      this.results = results;
    }

    @Override
    public void testStarted(Description test) {
      outcome = "passed";
    }

    @Override
    public void testFailure(Failure failure) {
      outcome = "failed";
      System.err.println(failure.getTestHeader() + ": " + failure.getException());
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
      outcome = "skipped";
    }

    @Override
    public void testFinished(Description test) {
      results.println(outcome + " " + test.getDisplayName().replaceAll("[^ -~]", "?"));
    }
  }
}
