package planted;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import jdk.jfr.Recording;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi4j.pool.MpiExecutor;

/** A job whose first rank comes late to three barriers. The argument says how it goes on. */
public final class Courses {
  private Courses() {}

  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    for (int step = 0; step < 3; step++) {
      Thread.sleep(rank == 0 ? 50 : 0);
      world.barrier();
    }
    switch (args[0]) {
      case "ends" -> {}
      case "throws" -> {
        if (rank == 1) {
          Thread.sleep(100);
          throw new IllegalStateException("planted");
        }
        world.recv(new int[1], 1, MPI.INT, 1, 0);
      }
      case "sleeps" -> {
        world.bcast(new int[1], 1, MPI.INT, 1);
        System.out.println(rank == 0 ? "asleep" : "");
        Thread.sleep(60_000);
      }
      case "polls" -> late(world, () -> poll(world));
      case "virtual" -> late(world, () -> receiveOnVirtualThread(world));
      case "pools" -> MpiExecutor.run(world, pool -> pool.map(List.of(1, 2, 3), it -> it * it));
      case "listens" -> listen(world);
      case "records" -> record(world);
      case "repeats" -> repeat(world);
      default -> throw new IllegalArgumentException(args[0]);
    }
    MPI.Finalize();
  }

  private interface Receive {
    void run() throws Exception;
  }

  /** Rank 1 sends late, and rank 0 receives. */
  private static void late(Intracomm world, Receive receive) throws Exception {
    if (world.getRank() == 0) {
      receive.run();
    } else {
      Thread.sleep(300);
      world.send(new int[1], 1, MPI.INT, 0, 0);
    }
  }

  private static void poll(Intracomm world) {
    Request request = world.iRecv(new int[1], 1, MPI.INT, 1, 0);
    while (!request.test()) {
      Thread.onSpinWait();
    }
  }

  private static void receiveOnVirtualThread(Intracomm world) throws Exception {
    var threads =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    threads.submit(() -> world.recv(new int[1], 1, MPI.INT, 1, 0)).get();
  }

  /** Rank 1 is slow, while a thread of each rank waits in MPI. */
  private static void listen(Intracomm world) throws InterruptedException {
    int rank = world.getRank();
    Thread listener = new Thread(() -> world.recv(new int[1], 1, MPI.INT, 1 - rank, 0));
    listener.start();
    Thread.sleep(rank == 1 ? 800 : 0);
    world.barrier();
    world.send(new int[1], 1, MPI.INT, 1 - rank, 0);
    listener.join();
  }

  private static void record(Intracomm world) throws Exception {
    if (world.getRank() == 1) {
      world.recv(new int[1], 1, MPI.INT, 0, 0);
      Thread.sleep(200);
      world.recv(new int[2], 2, MPI.INT, 0, 1);
      return;
    }
    try (Recording recording = new Recording()) {
      recording.start();
      world.send(new int[1], 1, MPI.INT, 1, 0);
      world.sSend(new int[2], 2, MPI.INT, 1, 1);
      for (int i = 0; i < 100; i++) {
        MPI.COMM_SELF.barrier();
      }
      recording.dump(Path.of("calls.jfr"));
    }
  }

  /** Prints how many kilobytes the process grows from the first million calls to the tenth. */
  private static void repeat(Intracomm world) throws IOException {
    int other = 1 - world.getRank();
    int[] sent = new int[1];
    int[] got = new int[1];
    long before = 0;
    for (int call = 0; call < 10_000_000; call++) {
      before = call == 1_000_000 ? residentKilobytes() : before;
      world.sendRecv(sent, 1, MPI.INT, other, call % 1000, got, 1, MPI.INT, other, call % 1000);
    }
    System.out.println(residentKilobytes() - before);
  }

  private static long residentKilobytes() throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.split("VmRSS:")[1].strip().split(" ")[0]);
  }
}
