package mpi4j.launcher;

import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi4j.internal.Environment;
import mpi4j.internal.Library;
import mpi4j.internal.Lifecycle;
import mpi4j.internal.Settings;

/** {@code mpi4j doctor}. The ranks of a real job report what they find. */
public final class Doctor {
  private static final int RANKS = 2;
  private static final int INTS_IN_A_MEBIBYTE = 1 << 18;
  private static final int SECONDS_TO_FINISH = 60;

  private Doctor() {}

  /** Shows what can be known without a job first, so that it is there if the job fails. */
  static int examine() throws IOException, InterruptedException {
    show("mpi4j", Installation.version() + " in " + Installation.starter().getParent());
    show("JVM", Runtime.version() + " in " + System.getProperty("java.home"));
    show("Launcher", Settings.launcher().executable());

    Launch launch = new Launch();
    launch.ranks = RANKS;
    launch.api = ApiJar.MPIJAVA;
    launch.readOption("-cp", new Words(Installation.starter().toString()));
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
    if (reports) {
      show("Library", Library.load().path());
      show("Version", Environment.libraryVersion().split("[,\n]")[0].replaceAll("\\s+", " "));
      show("ABI", Library.load().abi());
      show("Thread level", Settings.THREAD_LEVELS.get(Lifecycle.threadLevel()));
      show(
          "Collector",
          ManagementFactory.getGarbageCollectorMXBeans().stream()
              .map(GarbageCollectorMXBean::getName)
              .collect(Collectors.joining(", ")));
      show("Cores per rank", Runtime.getRuntime().availableProcessors());
    }
    check(world.Size() == RANKS, "the job has " + world.Size() + " ranks");

    int[] expected = IntStream.range(0, INTS_IN_A_MEBIBYTE).toArray();
    int[] array = reports ? expected : new int[expected.length];
    if (reports) {
      world.Send(array, 0, array.length, MPI.INT, 1, 0);
      boolean pinned = Environment.largeTransfers()[0] > 0;
      show("Large arrays", pinned ? "go without a copy" : "are copied");
    } else {
      world.Recv(array, 0, array.length, MPI.INT, 0, 0);
    }
    check(Arrays.equals(array, expected), "an array changed on its way");

    int[] sum = new int[1];
    world.Allreduce(new int[] {world.Rank() + 1}, 0, sum, 0, 1, MPI.INT, MPI.SUM);
    check(sum[0] == 3, "the sum of 1 and 2 came out as " + sum[0]);
    MPI.Finalize();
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
