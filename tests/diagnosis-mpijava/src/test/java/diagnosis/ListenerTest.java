package diagnosis;

import static diagnosis.Outcome.SUSPICION;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import mpi4j.support.TwoHosts;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The sockets of a job tell strangers nothing, and strangers cost it no verdict. Each job has hosts
 * of its own, so all sockets there are its own.
 */
class ListenerTest {
  private static final Case PROGRAM = Case.named("Stuck.bothReceiveAfterALineOfInput");
  private static final String FIRST = TwoHosts.NAMES.get(0);
  private static final String SECOND = TwoHosts.NAMES.get(1);
  private static final int NOBODY = 65534;

  private static Job job(TwoHosts hosts) {
    return MpiPorts.confine(hosts.spread(Jobs.of(PROGRAM), 1)).pipeStdin();
  }

  private static String run(TwoHosts hosts, String host, Object... command) {
    return hosts.on(host, Job.command(command)).run().assertSuccess().stdout();
  }

  /** Returns the TCP ports on which mpi4j listens in a host's rank, and not its launcher too. */
  private static List<Integer> ports(TwoHosts hosts, String host) {
    return Pattern.compile(":(\\d+) .*users:\\(\\(\"java\"[^()]*\\)\\)")
        .matcher(run(hosts, host, "ss", "-Hltnp"))
        .results()
        .map(match -> Integer.valueOf(match.group(1)))
        .filter(port -> port < MpiPorts.FIRST || port > MpiPorts.LAST)
        .toList();
  }

  private static int onlyPort(TwoHosts hosts) {
    List<Integer> ports = ports(hosts, SECOND);
    assertEquals(1, ports.size(), ports::toString);
    return ports.get(0);
  }

  @Test
  @Tag("stress")
  void strangersGetOnlyTheNonceAndDoNotPreventTheVerdict() {
    try (TwoHosts hosts = TwoHosts.create();
        Job.Running job = job(hosts).start()) {
      job.awaitOutput("ready");
      Job visit = Job.of(Stranger.class, SECOND, "" + onlyPort(hosts));
      try (Job.Running stranger = hosts.on(FIRST, visit).start()) {
        stranger.awaitOutput("staying");
        job.type("go");
        Reports.assertOutcome(PROGRAM, job.await());
        stranger.await().assertSuccess();
      }
    }
  }

  @Test
  @Tag("stress")
  void aBlockedPortLeavesOnlyASuspicion() throws InterruptedException {
    try (TwoHosts hosts = TwoHosts.create();
        Job.Running job = job(hosts).start()) {
      job.awaitOutput("ready");
      int port = onlyPort(hosts);
      hosts.block(port, port);
      assertOnlySuspected(job);
    }
  }

  @Test
  @Tag("stress")
  void withoutListeningThereIsNoPortAndOnlyASuspicion() throws InterruptedException {
    try (TwoHosts hosts = TwoHosts.create();
        Job.Running job = job(hosts).environment("MPI4J_LISTEN", "0").start()) {
      job.awaitOutput("ready");
      assertEquals(List.of(), ports(hosts, FIRST));
      assertEquals(List.of(), ports(hosts, SECOND));
      assertOnlySuspected(job);
    }
  }

  private static void assertOnlySuspected(Job.Running job) throws InterruptedException {
    job.type("go");
    Job.Result result = Reports.killAfter(SUSPICION.headline, job);
    Reports.assertOnlyReport(SUSPICION.headline, result);
    Says.assertAll(PROGRAM, result.stderr(), result, PROGRAM.program().says()[0]);
  }

  @Test
  void onlyTheJobsOwnUserGetsItsStatus(@TempDir Path folder) {
    try (TwoHosts hosts = TwoHosts.create();
        Job.Running job = job(hosts).start()) {
      Path ask = folder.resolve("ask");
      Path source = Suite.root().resolve("tests/" + Api.SUITE + "/src/test/c/ask.c");
      Job.command("cc", "-o", ask, source).run().assertSuccess();
      job.awaitOutput("ready");
      String sockets = run(hosts, FIRST, "cat", "/proc/net/unix");
      Matcher name = Pattern.compile("@(mpi4j/(\\d+)/\\S+/0)\\n").matcher(sockets);
      assertTrue(name.find(), sockets);

      assertEquals("", run(hosts, FIRST, ask, NOBODY, name.group(1)));
      String status = run(hosts, FIRST, ask, name.group(2), name.group(1));
      assertTrue(status.matches("2\t\\d+\tdiagnosis.Main\t[\\d.]+\toutside MPI\t.*\n"), status);
      job.type("go");
      Reports.assertOutcome(PROGRAM, job.await());
    }
  }

  /** Sends wrong requests to a host's port, and then keeps silent connections open while it can. */
  static final class Stranger {
    private static final int NONCE_BYTES = 16;

    public static void main(String[] args) throws IOException {
      InetSocketAddress address = new InetSocketAddress(args[0], Integer.parseInt(args[1]));
      Random random = new Random(1);
      for (int length : new int[] {0, 1, 32, 33, 64, 1024, 1025, 1 << 20}) {
        byte[] request = new byte[length];
        random.nextBytes(request);
        assertEquals(NONCE_BYTES, bytesAnswered(address, request));
      }
      assertEquals(NONCE_BYTES, bytesAnswered(address, new byte[] {'s'}));
      System.out.println("staying");
      try {
        while (true) {
          assertTrue(bytesAnswered(address, new byte[0]) <= NONCE_BYTES);
        }
      } catch (ConnectException jobHasEnded) {
        System.out.println("refused");
      }
    }

    /** Sends the request after the nonce, unless it is empty, and reads until the rank hangs up. */
    private static int bytesAnswered(InetSocketAddress address, byte[] request) throws IOException {
      try (Socket socket = new Socket()) {
        socket.connect(address);
        int count = 0;
        try {
          count = socket.getInputStream().readNBytes(NONCE_BYTES).length;
          if (request.length > 0) {
            socket.getOutputStream().write(request);
            socket.shutdownOutput();
          }
          while (socket.getInputStream().read() >= 0) {
            count++;
          }
          return count;
        } catch (SocketException reset) {
          return count;
        }
      }
    }
  }
}
