package mpi4j.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.opentest4j.TestAbortedException;

/**
 * Two hosts on this machine: network namespaces with names of their own, joined by one virtual
 * cable and to nothing else. They share the file system.
 *
 * <pre>{@code
 * try (TwoHosts hosts = TwoHosts.create()) {
 *   hosts.spread(Job.of(Hello.class), 1).run().assertSuccess();
 * }
 * }</pre>
 */
public final class TwoHosts implements AutoCloseable {
  /** The names of the hosts. The first has the lower half of the ranks. */
  public static final List<String> NAMES = List.of("alpha", "beta");

  private static final List<String> ADDRESSES = List.of("192.0.2.1", "192.0.2.2");
  private static final String DEVICE = "mpi0";

  /** Takes the place of ssh. Its mounts and host name are those of its own process alone. */
  private static final String REMOTE_SHELL =
      """
      #!/bin/sh
      folder=$(dirname "$0") host=$1
      shift
      exec ip netns exec "$(basename "$folder")-$host" unshare --uts sh -c '
        mount --bind "$1/hosts" /etc/hosts && hostname "$2" && shift 2 && exec "$@"
      ' sh "$folder" "$host" %s
      """;

  private final Path folder;
  private final List<String> namespaces = new ArrayList<>();

  private TwoHosts(Path folder) {
    this.folder = folder;
  }

  /** Makes the hosts, or skips the test with the reason why this machine does not allow it. */
  public static TwoHosts create() {
    if (Suite.launcher().isEmbedded()) {
      throw new TestAbortedException("the embedded MPICH runs on one host");
    }
    try {
      TwoHosts hosts = new TwoHosts(Files.createTempDirectory("mpi4j-hosts"));
      try {
        hosts.connect();
      } catch (IOException | RuntimeException e) {
        hosts.close();
        throw e;
      }
      return hosts;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sets a job to run so many ranks on each host, with TCP between the hosts, and returns it. */
  public Job spread(Job job, int ranksPerHost) {
    String shell = folder.resolve("rsh").toString();
    String slots = String.join(",", NAMES.stream().map(name -> name + ":" + ranksPerHost).toList());
    on(NAMES.get(0), job).ranks(2 * ranksPerHost);
    // UCX would find that the hosts share their memory.
    job.environment("UCX_TLS", "self,tcp").environment("UCX_NET_DEVICES", DEVICE);
    if (Suite.launcher().isOpenMpi()) {
      // Each host would bind its first rank to the same core, and map the topology to one address.
      return job.launcherOptions("--host", slots, "--bind-to", "none")
          .environment("OMPI_MCA_rtc", "^hwloc")
          .environment("OMPI_MCA_plm_rsh_agent", shell)
          .environment("PRTE_MCA_plm_ssh_agent", shell)
          .environment("OMPI_MCA_btl", "self,vader,tcp")
          .environment("OMPI_MCA_btl_tcp_if_include", DEVICE)
          .environment("OMPI_MCA_oob_tcp_if_include", DEVICE)
          .environment("PRTE_MCA_oob_tcp_if_include", DEVICE);
    }
    return job.launcherOptions("-hosts", slots, "-launcher", "rsh", "-launcher-exec", shell)
        .environment("HYDRA_IFACE", DEVICE)
        .environment("I_MPI_PERHOST", "" + ranksPerHost)
        .environment("I_MPI_HYDRA_IFACE", DEVICE)
        .environment("FI_TCP_IFACE", DEVICE);
  }

  /** Sets a job to start on one of the hosts, and returns it. */
  public Job on(String host, Job job) {
    return job.prefix(folder.resolve("on").toString(), host);
  }

  /** Slows the cable to so many megabits a second in each direction. */
  public void limitRate(int megabits) {
    for (String namespace : namespaces) {
      String command = "tc -n %s qdisc add dev %s root tbf rate %dmbit burst 32kb latency 50ms";
      require(command.formatted(namespace, DEVICE, megabits).split(" "));
    }
  }

  /** Makes a range of TCP ports silent on both hosts, as a firewall does that drops packets. */
  public void block(int first, int last) {
    changeRule("add", first, last);
  }

  /** Undoes a {@link #block} of the same range. */
  public void unblock(int first, int last) {
    changeRule("delete", first, last);
  }

  private void changeRule(String verb, int first, int last) {
    for (String namespace : namespaces) {
      String command = "ip -n %s rule %s ipproto tcp sport %d-%d blackhole";
      require(command.formatted(namespace, verb, first, last).split(" "));
    }
  }

  /** Returns the bytes that have crossed the cable so far, in both directions. */
  public long bytesCarried() {
    String statistics = "/sys/class/net/" + DEVICE + "/statistics/";
    Job.Result result =
        Job.command(
                folder.resolve("on"),
                NAMES.get(0),
                "cat",
                statistics + "rx_bytes",
                statistics + "tx_bytes")
            .run();
    return result.assertSuccess().stdout().lines().mapToLong(Long::parseLong).sum();
  }

  @Override
  public void close() {
    namespaces.forEach(name -> Job.command("ip", "netns", "delete", name).run().assertSuccess());
    List.of("hosts", "on", "rsh", "").forEach(name -> folder.resolve(name).toFile().delete());
  }

  private void connect() throws IOException {
    StringBuilder table = new StringBuilder("127.0.0.1 localhost\n");
    for (int i = 0; i < NAMES.size(); i++) {
      String namespace = folder.getFileName() + "-" + NAMES.get(i);
      require("ip", "netns", "add", namespace);
      namespaces.add(namespace);
      table.append(ADDRESSES.get(i)).append(' ').append(NAMES.get(i)).append('\n');
    }
    Files.writeString(folder.resolve("hosts"), table);
    script("on", "\"$@\"");
    script("rsh", "sh -c \"$*\"");
    require(
        "ip",
        "-n",
        namespaces.get(0),
        "link",
        "add",
        DEVICE,
        "type",
        "veth",
        "peer",
        DEVICE,
        "netns",
        namespaces.get(1));
    for (int i = 0; i < NAMES.size(); i++) {
      String namespace = namespaces.get(i);
      require("ip", "-n", namespace, "address", "add", ADDRESSES.get(i) + "/24", "dev", DEVICE);
      require("ip", "-n", namespace, "link", "set", DEVICE, "up");
      require("ip", "-n", namespace, "link", "set", "lo", "up");
    }
    // A link takes up to a second to come up, and UCX ignores it until then.
    String awaitLink = "until grep -qx up /sys/class/net/$0/operstate; do sleep 0.05; done";
    for (String name : NAMES) {
      require(folder.resolve("on").toString(), name, "sh", "-c", awaitLink, DEVICE);
    }
  }

  private void script(String name, String command) throws IOException {
    Path file = Files.writeString(folder.resolve(name), REMOTE_SHELL.formatted(command));
    file.toFile().setExecutable(true);
  }

  private static void require(String... command) {
    String obstacle;
    try {
      Job.Result result = Job.command(List.of(command)).timeoutSeconds(10).run();
      obstacle = result.status() == 0 ? null : result.output().strip();
    } catch (UncheckedIOException absent) {
      obstacle = absent.getCause().getMessage();
    }
    if (obstacle != null) {
      throw new TestAbortedException(
          "two hosts need root and iproute2: " + String.join(" ", command) + ": " + obstacle);
    }
  }
}
