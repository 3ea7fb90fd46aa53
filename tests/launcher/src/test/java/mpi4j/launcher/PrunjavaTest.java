package mpi4j.launcher;

import static mpi4j.launcher.Commands.PROGRAMS;
import static mpi4j.launcher.Commands.assertAllReported;
import static mpi4j.launcher.Commands.assertContains;
import static mpi4j.launcher.Commands.assertRefused;
import static mpi4j.launcher.Commands.command;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi4j.support.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrunjavaTest {
  @Test
  void givesMainOnlyItsOwnArgumentsOnTheHostsOfTheMachinesFile(@TempDir Path folder)
      throws IOException {
    Files.copy(PROGRAMS.resolve("Report.class"), folder.resolve("Report.class"));
    Files.writeString(folder.resolve("machines"), "localhost\n");

    Job.Result result =
        command("prunjava", 3, "-v", "Report", "a", "-np", 2, "b c").folder(folder).run();

    assertContains(result.assertSuccess().stderr(), " localhost:3 ");
    assertAllReported(result, 3, "size", 3);
    assertAllReported(result, 3, "given", "a|-np|2|b c");
    assertAllReported(result, 3, "own", "a|-np|2|b c");
  }

  @Test
  void wantsTheNumberOfRanksFirst() {
    assertRefused(command("prunjava", "Report"), "the number of ranks must be a whole number");
  }
}
