package mpi4j.launcher;

import static mpi4j.launcher.Commands.CORES;
import static mpi4j.launcher.Commands.assertAllReported;
import static mpi4j.launcher.Commands.assertContains;
import static mpi4j.launcher.Commands.assertReported;
import static mpi4j.launcher.Commands.command;
import static mpi4j.launcher.Commands.java;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import mpi4j.support.Job;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code -Dmpi4j.ranks} on a plain {@code java} command. */
class RanksPropertyTest {
  @Test
  void theProgramRunsOnSoManyRanksWithItsOptionsArgumentsAndInput() {
    List<Object> options = List.of("-Dmpi4j.ranks=3", "-Dgreeting=it's $HOME", "-Dreads=true");

    Job.Result result = plain(options, "Report", "a b", "", ":", "-n").stdin("typed").run();

    assertAllReported(result.assertSuccess(), 3, "size", 3);
    assertAllReported(result, 3, "given", "a b||:|-n");
    assertAllReported(result, 3, "greeting", "it's $HOME");
    assertAllReported(result, 3, "cores", Math.max(1, CORES / 3));
    assertReported(result, 0, "input", "typed");
  }

  @Test
  void theStatusIsTheJobs() {
    Job.Result result = plain("-Dmpi4j.ranks=2", "Ending", "1", "abort").run();

    assertEquals(5, result.status(), result::toString);
  }

  @Test
  void underALauncherThatOneDecides() {
    assertAllReported(plain("-Dmpi4j.ranks=3", "Report").ranks(2).run(), 2, "size", 2);
  }

  @Tag("stress")
  @Test
  void aDebuggersAgentIsNotGivenToTheRanks() {
    String agent = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:5005";
    try (OwnNetwork network = new OwnNetwork()) {
      Job job = network.command("env", java(agent, "-Dmpi4j.ranks=2", "Report"));

      assertAllReported(job.run().assertSuccess(), 2, "size", 2);
    }
  }

  @Test
  void aBadNumberIsRefused() {
    Job.Result result = plain("-Dmpi4j.ranks=0", "Report").run();

    assertEquals(1, result.status(), result::toString);
    assertContains(result.stderr(), "-Dmpi4j.ranks must be a whole number from 1");
  }

  private static Job plain(Object... words) {
    return command("/usr/bin/env", java(words));
  }
}
