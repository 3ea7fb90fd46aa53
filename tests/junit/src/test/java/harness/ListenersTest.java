package harness;

import static harness.Console.assertHas;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi4j.support.Job;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What JUnit's own listeners make of our tests. FeaturesTest has a short case of the feed. */
@Tag("stress")
class ListenersTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({Console.JUNIT_5 + ", 0", Console.JUNIT_6 + ", 2"})
  void feedNamesEveryKindOfTestWithItsAncestors(String version, int launchedRanks) {
    Console console = new Console(folder, "Features", "PerClass", "Lopsided").version(version);
    console.arguments("--details=testfeed", "--exclude-engine", "junit-jupiter");
    Job.Result result = console.job().ranks(launchedRanks).run();
    assertNoListenerFailed(result);
    assertHas(
        result.stdout(),
        "MPI tests > Features > sums(TestReporter, Path) on 2 ranks :: STARTED",
        "MPI tests > Features > sums(TestReporter, Path) on 2 ranks :: SUCCESSFUL",
        "MPI tests > Features > makes() on 2 ranks > sum 4 on 2 ranks :: SUCCESSFUL",
        "MPI tests > Features > Inner on 2 ranks > nests() on 2 ranks :: SUCCESSFUL",
        "MPI tests > Features > assumes() on 2 ranks :: ABORTED",
        "MPI tests > Features > hasCondition() on 2 ranks :: SKIPPED",
        "8 on 2 ranks > scales() on 2 ranks :: SUCCESSFUL",
        "MPI tests > Lopsided > failsOnOne() on 2 ranks :: FAILED");
    assertEquals(List.of("failsOnOne[2]"), console.names(0, "failed"));
  }

  @ParameterizedTest
  @CsvSource({
    "none, ''",
    "summary, 3 tests successful",
    "flat, Finished:    adds() on 1 rank",
    "tree, adds() on 2 ranks",
    "verbose, /[class:samples.Mixed]/[ranks:1 test-template adds()]"
  })
  void everyOtherKindOfDetailsShowsTheRun(String details, String shown) {
    Console console = new Console(folder, "Mixed").arguments("--details=" + details);
    Job.Result result = console.job().run().assertSuccess();
    assertNoListenerFailed(result);
    assertHas(result.stdout(), shown);
    assertEquals(List.of("adds[1]", "adds[2]"), console.names(0, "passed"));
  }

  @Test
  void recordedIdentifiersSelectTheSameTestsAgain() throws IOException {
    Path first = Files.createDirectory(folder.resolve("first"));
    String tracking = "--config=junit.platform.listeners.uid.tracking.";
    Console console = new Console(first, "Features", "PerClass");
    console.arguments(tracking + "enabled=true", tracking + "output.dir=" + first.resolve("ids"));
    console.arguments("--config=junit.platform.reporting.open.xml.enabled=true");
    assertNoListenerFailed(console.job().run().assertSuccess());
    assertHas(Files.readString(first.resolve("0/open-test-report.xml")), "nests() on 1 rank");

    Console again = new Console(folder);
    try (var files = Files.list(first.resolve("ids"))) {
      for (String id : Files.readAllLines(files.findFirst().orElseThrow())) {
        if (!id.contains("[ranks:1 ")) {
          again.arguments("--select", "uid:" + id);
        }
      }
    }
    again.job().run().assertSuccess();
    assertEquals(
        console.names(0, "passed").stream().filter(it -> !it.matches("\\w+\\[1].*")).toList(),
        again.names(0, "passed"));
  }

  /** JUnit only logs what a listener throws. */
  private static void assertNoListenerFailed(Job.Result result) {
    assertFalse(result.output().contains("threw exception"), result::toString);
  }
}
