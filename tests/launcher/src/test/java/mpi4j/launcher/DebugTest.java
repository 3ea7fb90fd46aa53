package mpi4j.launcher;

import static mpi4j.launcher.Commands.assertContains;
import static mpi4j.launcher.Commands.assertRefused;
import static mpi4j.launcher.Commands.command;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.stream.Stream;
import mpi4j.support.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code --debug} says and refuses. The suite of {@code @MpiTest} attaches a debugger. */
class DebugTest {
  @ParameterizedTest
  @ValueSource(strings = {"-1", "1:", "1:0", "1:65536", "host:5005"})
  void refusesABadValue(String value) {
    assertRefused(
        command("mpi4j", "run", "--debug=" + value, "Report"),
        "--debug must be RANK or RANK:PORT, with a rank from 0 and a port from 1 to 65535, but is '"
            + value);
  }

  @Test
  void refusesARankOutsideTheJobUnderAnyCommand() {
    String reason = "there is no rank 2 to debug: the last is 1";
    assertRefused(command("mpi4j", "run", "--debug", 2, "-n", 2, "Report"), reason);
    assertRefused(command("mpjrun.sh", "-np", 2, "-Dmpi4j.debug=2", "Report"), reason);
  }

  @Test
  void refusesAPortInUse() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      int port = taken.getLocalPort();
      Job.Result result = command("mpi4j", "run", "--debug", "0:" + port, "Report").run();
      assertEquals(1, result.status(), result::toString);
      assertContains(result.stderr(), "rank 0 cannot wait for a debugger on port " + port);
    }
  }

  @Test
  void aRankOnAnotherHostNamesThatAndListensOnLoopbackAlone() {
    List<String> renamed =
        Stream.of("unshare", "--uts", "sh", "-c", "hostname far && exec \"$@\"", "sh")
            .flatMap(word -> Stream.of("-L", word))
            .toList();
    try (OwnNetwork network = new OwnNetwork();
        Job.Running job = network.mpi4j("run", "-n", 1, "--debug", 0, renamed, "Report").start()) {
      job.awaitOutput(
          "mpi4j: rank 0 waits for a debugger on far. Forward its port with: ssh -N -L"
              + " 5005:127.0.0.1:5005 far, then: jdb -attach 127.0.0.1:5005\n");
      job.awaitOutput("Listening for transport dt_socket at address: 5005");
      String listeners = network.command("ss", "-Hltn", "sport = 5005").run().stdout();
      assertEquals(1, listeners.lines().count(), listeners);
      assertContains(listeners, "127.0.0.1:5005");
    }
  }
}
