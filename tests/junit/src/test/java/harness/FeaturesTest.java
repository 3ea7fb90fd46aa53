package harness;

import static harness.Console.assertHas;
import static harness.Console.count;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import mpi4j.support.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jupiter's features. RecoveryTest and InPlaceTest pair each mode with the other JUnit. */
class FeaturesTest {
  private static final String[] SAMPLES = {"Features", "PerClass", "Shuffled", "Untidy"};

  private static final List<String> ON_TWO =
      List.of(
          "endsBeforeItsBufferedSendHasGone[2]",
          "hasTheOptionsOfItsJvm[2]",
          "hundred[2]",
          "leavesErrorsFatal[2]",
          "leavesMessages[2]",
          "leavesReceive[2]",
          "leavesThreadInterrupted[2]",
          "makes[2][1]",
          "makes[2][2]",
          "multiplies[2][1]",
          "multiplies[2][2]",
          "nests[2]",
          "one[2]",
          "scales[2][1]",
          "scales[2][2]",
          "startsAndEndsMpi[2][1]",
          "startsAndEndsMpi[2][2]",
          "sums[2]",
          "ten[2]");

  @TempDir Path folder;

  @Test
  void reportsEachTestOnceForEachNumberOfRanks() throws IOException {
    Console console = new Console(folder, SAMPLES).version(Console.JUNIT_5);
    Job.Result result = console.job().run().assertSuccess();

    Set<String> expected = new HashSet<>(ON_TWO);
    expected.addAll(List.of("multiplies[1][1]", "multiplies[1][2]", "nests[1]", "sums[1]"));
    assertEquals(expected, Set.copyOf(console.names(0, "passed")));
    assertEquals(List.of("assumes[2]", "hasCondition[2]"), console.names(0, "skipped"));
    assertRanOnTwo(console, result);
    assertHas(
        result.stdout(),
        "[rank 0] product 3\n",
        "[rank 0] product 5\n",
        "sums(TestReporter, Path) on 1 rank");
    assertHas(result.stderr(), "[rank 0] no line end from 0 of 1\n");
    assertEquals(1, count(result.stdout(), "an ordinary test"));
    assertEquals(0, count(result.stdout(), "beforeAll"), "no set-up runs outside the ranks");
    try (Stream<Path> files = Files.list(folder)) {
      assertEquals(List.of(folder.resolve("0")), files.toList(), "no temporary file is left");
    }
  }

  @Test
  void runsInPlaceAndSkipsOtherNumbersOfRanks() {
    Console console = new Console(folder, SAMPLES).version(Console.JUNIT_6);
    Job.Result result = console.job().ranks(2).run().assertSuccess();

    for (int rank = 0; rank < 2; rank++) {
      assertEquals(ON_TWO, console.names(rank, "passed"));
      assertEquals(
          List.of("assumes[2]", "hasCondition[2]", "multiplies[1]", "nests[1]", "sums[1]"),
          console.names(rank, "skipped"));
      assertHas(console.verdicts(rank).get("sums[1]").text(), "needs 1 rank, and this job has 2");
    }
    assertRanOnTwo(console, result);
  }

  private static void assertRanOnTwo(Console console, Job.Result result) {
    assertHas(console.verdicts(0).get("assumes[2]").text(), "too few");
    assertHas(console.verdicts(0).get("hasCondition[2]").text(), "not for pairs");
    for (int rank = 0; rank < 2; rank++) {
      String prefix = "[rank " + rank + "] ";
      for (String line :
          List.of(
              "beforeAll of 2",
              "afterAll of 2 follows afterEach",
              "product 6",
              "product 10",
              "scaled 14",
              "scaled 16",
              "untidy ranks start")) {
        assertEquals(1, count(result.stdout(), prefix + line), () -> line + " in " + result);
      }
      assertHas(result.stderr(), prefix + "no line end from " + rank + " of 2\n");
      assertHas(result.stdout(), "rank " + rank + ": size", "is 2");
      List<String> processes =
          result.stdout().lines().filter(line -> line.startsWith(prefix + "process")).toList();
      assertEquals(List.of(processes.get(0), processes.get(0)), processes, "ranks are reused");
    }
  }

  @Test
  void runsOneInvocationOfOpenMpisApiByItsIdentifier() {
    String id =
        "[engine:mpi4j]/[class:samples.OtherApi]/[ranks:2 test-template startsSumsAndEnds()]"
            + "/[test-template-invocation:#2]";
    Console console = new Console(folder).openMpiApi().arguments("--select", "uid:" + id);
    Job.Result result = console.arguments("--details=testfeed").job().run().assertSuccess();
    String test =
        "MPI tests > OtherApi > startsSumsAndEnds() on 2 ranks > repetition 2 of 2 on 2 ranks";
    assertHas(result.stdout(), test + " :: STARTED", test + " :: SUCCESSFUL");
    assertEquals(List.of("startsSumsAndEnds[2][2]"), console.names(0, "passed"));
  }
}
