package harness;

import static harness.Console.assertHas;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import mpi4j.support.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The start and the end of the ranks. */
class ProcessesTest {
  @TempDir Path folder;

  @Test
  void runListensOnNoPortAndLeavesNothingWhenKilled() throws IOException, InterruptedException {
    try (Job.Running run = new Console(folder, "Endless").job().start()) {
      run.awaitOutput("[rank 1] waiting");
      List<ProcessHandle> processes = run.process().descendants().toList();
      try {
        assertTrue(processes.size() >= 5, "a launcher, two ranks and their children");
        assertEquals(List.of(), networkSockets(run.process().pid()));

        run.process().destroyForcibly();
        for (int i = 0; i < 400 && processes.stream().anyMatch(ProcessesTest::isRunning); i++) {
          Thread.sleep(50);
        }
        assertEquals(List.of(), processes.stream().filter(ProcessesTest::isRunning).toList());
        assertFalse(Stream.of(folder.toFile().list()).anyMatch(name -> name.startsWith("mpi4j")));
      } finally {
        processes.forEach(ProcessHandle::destroyForcibly);
      }
    }
  }

  /** An orphan that has ended stays a zombie where no init process collects it. */
  private static boolean isRunning(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }

  private static List<String> networkSockets(long pid) throws IOException {
    Path process = Path.of("/proc/" + pid);
    Set<String> open = new HashSet<>();
    try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
      for (Path descriptor : descriptors.toList()) {
        open.add(Files.readSymbolicLink(descriptor).toString());
      }
    }
    assertTrue(open.stream().anyMatch(target -> target.startsWith("socket:")), open::toString);
    List<String> sockets = new ArrayList<>();
    for (String table : List.of("net/tcp", "net/tcp6", "net/udp", "net/udp6")) {
      if (Files.exists(process.resolve(table))) {
        sockets.addAll(Files.readAllLines(process.resolve(table)));
      }
    }
    sockets.removeIf(row -> !open.contains("socket:[" + row.strip().split("\\s+")[9] + "]"));
    return sockets;
  }

  @Test
  void missingLauncherFailsEveryTestByName() {
    Console console = new Console(folder, "Shuffled").options("-Dmpi4j.launcher=no-such-mpiexec");
    assertEquals(1, console.job().run().status());
    assertEquals(List.of("hundred[2]", "one[2]", "ten[2]"), console.names(0, "failed"));
    assertHas(console.verdicts(0).get("one[2]").text(), "cannot start 2 ranks", "no-such-mpiexec");
  }

  @Test
  void badSettingFailsTheTestByName() {
    Console console = new Console(folder, "Endless").options("-Dmpi4j.pin=maybe");
    assertEquals(1, console.job().run().status());
    assertHas(console.verdicts(0).get("waits[2]").text(), "-Dmpi4j.pin must be one of true, false");
  }

  @Test
  void propertiesThatAreSetLateReachTheRanksBeforeInit() {
    Console console = new Console(folder, "LateProperties");
    console.job().run().assertSuccess();
    assertEquals(List.of("checksCollectives[2]", "doesNotPin[2]"), console.names(0, "passed"));
  }

  @Test
  void ranksThatCannotStartShowWhy() {
    Console console = new Console(folder, "Endless");
    Path library = folder.resolve("libnone.so");
    assertEquals(1, console.job().environment("MPI4J_LIBRARY", library.toString()).run().status());
    assertHas(console.verdicts(0).get("waits[2]").text(), "cannot start 2 ranks", "libnone.so");
  }

  @Test
  void runThatLeavesTheEngineOutFails() {
    Job.Result result = new Console(folder, "Endless").arguments("-e", "junit-jupiter").job().run();
    assertEquals(1, result.status());
    assertHas(result.stdout(), "@MpiTest needs the JUnit engine \"mpi4j\"");
  }
}
