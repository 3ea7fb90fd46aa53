package mpi4j.launcher;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import mpi4j.support.Job;
import mpi4j.support.Suite;

/** A network namespace with loopback alone. Its commands see no port and no job of anybody else. */
final class OwnNetwork implements AutoCloseable {
  private static final String SET_UP = "ip link set lo up";

  /** The process that keeps the namespace. */
  private final Job.Running keeper;

  /** Makes the namespace, or skips the test with the reason why this machine does not allow it. */
  OwnNetwork() {
    Job.Result trial = Job.command("env", "unshare", "--net", "sh", "-c", SET_UP).run();
    assumeTrue(trial.status() == 0, "a namespace needs root and iproute2: " + trial.output());
    String script = SET_UP + " && echo ready && exec sleep 600";
    keeper = Job.command("unshare", "--net", "sh", "-c", script).start();
    keeper.awaitOutput("ready");
  }

  /** As {@link Commands#command}, for any program on the path. */
  Job command(Object program, Object... words) {
    long pid = keeper.process().pid();
    return Commands.command(
        "/usr/bin/env", "nsenter", "--net", "--target", pid, program, List.of(words));
  }

  Job mpi4j(Object... words) {
    return command(Suite.dist().resolve("bin/mpi4j"), words);
  }

  @Override
  public void close() {
    keeper.close();
  }
}
