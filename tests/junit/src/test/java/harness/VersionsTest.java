package harness;

import static harness.Console.assertHas;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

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

/** The oldest JUnit that runs our tests, and those before it. */
class VersionsTest {
  private static final String REFUSAL =
      "@MpiTest needs JUnit Jupiter 5.12 or later, but this run has ";

  @TempDir Path folder;

  @Test
  void lastVersionThatIsTooOldFailsEachTestWithTheReason() throws IOException {
    olderVersionsFailEachTestWithTheReason("5.11.4", 0);
  }

  @Tag("stress")
  @ParameterizedTest
  @CsvSource({"5.7.2, 0", "5.8.2, 0", "5.8.2, 2"})
  void olderVersionsFailEachTestWithTheReason(String version, int launchedRanks)
      throws IOException {
    Console console = new Console(folder, "Mixed").version(version);
    Job.Result result = console.job().ranks(launchedRanks).run();
    assertEquals(1, result.status(), result::toString);
    assertEquals(List.of("adds[1]", "adds[2]"), console.names(0, "failed"), result::toString);
    console.verdicts(0).values().forEach(it -> assertHas(it.text(), REFUSAL + version));
    assertHas(
        Files.readString(folder.resolve("0/TEST-junit-jupiter.xml")),
        "tests=\"1\" skipped=\"0\" failures=\"0\" errors=\"0\"");
  }

  @Tag("stress")
  @Test
  void versionThatCannotListTheTestsFailsTheRunWithTheReason() {
    Console console = new Console(folder, "Mixed").version("5.6.3");
    Job.Result result = console.arguments("--include-classname", ".*").job().run();
    assertNotEquals(0, result.status(), result::toString);
    assertHas(result.output(), REFUSAL + "5.6.3");
  }

  @Tag("stress")
  @Test
  void oldestVersionRunsTheTestsAndDetectsNoExtensionUnasked() {
    Console console = new Console(folder, "Mixed", "Features").version("5.12.0");
    Job.Result result = console.job().run().assertSuccess();
    assertEquals(15, console.names(0, "passed").size(), result::toString);
    assertFalse(result.output().contains("detected"), result::toString);

    console.arguments("--config=junit.jupiter.extensions.autodetection.enabled=true");
    assertHas(console.job().run().assertSuccess().stdout(), "[rank 1] detected");
  }
}
