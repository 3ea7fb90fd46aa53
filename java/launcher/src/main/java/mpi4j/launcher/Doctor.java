package mpi4j.launcher;

import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi4j.internal.Environment;
import mpi4j.internal.Library;
import mpi4j.internal.Lifecycle;
import mpi4j.internal.Settings;
import mpi4j.internal.loader.Launcher;
import mpi4j.internal.loader.Mpiexec;

/** {@code mpi4j doctor}. The ranks of a real job report what they find. */
public final class Doctor {
  private static final int RANKS = 2;
  private static final int INTS_IN_A_MEBIBYTE = 1 << 18;
  private static final int SECONDS_TO_FINISH = 60;

  /**
   * The argument of ranks that {@code srun} or the like has started. No command waits for those.
   */
  private static final String UNDER_LAUNCHER = "under-launcher";

  private Doctor() {}

  /** Shows what can be known without a job first, so that it is there if the job fails. */
  static int examine() throws IOException, InterruptedException {
    Launch launch = new Launch();
    launch.api = ApiJar.MPIJAVA;
    launch.readOption("-cp", new Words(Installation.starter().toString()));
    if (Launcher.announcedRanks() > 1) {
      launch.readProgram(new Words(Doctor.class.getName(), UNDER_LAUNCHER));
      return launch.run();
    }
    showInstallation();
    Mpiexec mpiexec = Settings.launcher();
    String which = mpiexec.isEmbedded() ? "the embedded MPICH" : "the machine's own";
    show("MPI", which + ", since " + mpiexec.reason());
    show("Launcher", mpiexec.executable());
    launch.ranks = RANKS;
    launch.readProgram(new Words(Doctor.class.getName()));

    Thread alarm = new Thread(Doctor::giveUpLater);
    alarm.setDaemon(true);
    alarm.start();
    int status = launch.run();
    show("Two-rank check", status == 0 ? "passed" : "FAILED with status " + status);
    return status;
  }

  /** Runs one rank of the check. */
  public static void main(String[] args) {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    boolean reports = world.Rank() == 0;
    boolean concludes = reports && List.of(args).contains(UNDER_LAUNCHER);
    if (concludes) {
      showInstallation();
      show("MPI", "the machine's own, since a launcher has started this command");
    }
    if (reports) {
      show("Library", Library.load().path());
      show("Version", Environment.libraryVersion().split("[,\n]")[0].replaceAll("\\s+", " "));
      show("ABI", Library.load().abi());
      show("Transport", Environment.transport());
      String fallback = Environment.tcpFallback();
      if (fallback != null) {
        show("Warning", fallback);
      }
      show("Thread level", Settings.THREAD_LEVELS.get(Lifecycle.threadLevel()));
      show(
          "Collector",
          ManagementFactory.getGarbageCollectorMXBeans().stream()
              .map(GarbageCollectorMXBean::getName)
              .collect(Collectors.joining(", ")));
      show("Cores per rank", Runtime.getRuntime().availableProcessors());
    }
    int last = world.Size() - 1;
    check(last > 0, "the job has one rank");

    int[] expected = IntStream.range(0, INTS_IN_A_MEBIBYTE).toArray();
    int[] array = world.Rank() < last ? expected : new int[expected.length];
    if (reports) {
      world.Send(array, 0, array.length, MPI.INT, last, 0);
      boolean pinned = Environment.largeTransfers()[0] > 0;
      show("Large arrays", pinned ? "go without a copy" : "are copied");
    } else if (world.Rank() == last) {
      world.Recv(array, 0, array.length, MPI.INT, 0, 0);
    }
    check(Arrays.equals(array, expected), "an array changed on its way");

    int[] sum = new int[1];
    world.Allreduce(new int[] {1}, 0, sum, 0, 1, MPI.INT, MPI.SUM);
    check(sum[0] == world.Size(), "the ranks counted themselves as " + sum[0]);
    MPI.Finalize();
    if (concludes) {
      show("Check", "passed on " + sum[0] + " ranks");
    }
  }

  private static void showInstallation() {
    show("mpi4j", Installation.version() + " in " + Installation.starter().getParent());
    show("JVM", Runtime.version() + " in " + System.getProperty("java.home"));
  }

  private static void giveUpLater() {
    try {
      Thread.sleep(SECONDS_TO_FINISH * 1000L);
      show("Two-rank check", "FAILED: no answer within " + SECONDS_TO_FINISH + " s");
      System.exit(1);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }

  private static void show(String label, Object value) {
    System.out.println(String.format("%-16s%s", label + ":", value));
  }
}
