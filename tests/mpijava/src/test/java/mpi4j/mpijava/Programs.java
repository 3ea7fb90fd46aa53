package mpi4j.mpijava;

import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import java.io.InvalidClassException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi4j.internal.Environment;
import mpi4j.support.Library;

/** The programs of {@link WholeJobsTest}. A failed assertion in one ends its job. */
final class Programs {
  private Programs() {}

  /** Walks through the life of MPI. */
  static final class Life {
    public static void main(String[] args) throws Exception {
      Datatype early = Datatype.Vector(2, 1, 2, MPI.INT);
      early.Commit();
      assertEquals(3, early.Extent());
      assertFalse(MPI.Initialized());
      assertRefused("not initialized", WORLD::Barrier);

      String[] own = MPI.initThread(MPI.THREAD_SINGLE, 0, args);
      assertTrue(MPI.Initialized() && MPI.isMainThread());
      onThreads(1, thread -> assertFalse(MPI.isMainThread()));
      assertEquals(MPI.THREAD_MULTIPLE, MPI.queryThread());
      int[] data = dataOf(rank(), 3);
      WORLD.Bcast(data, 0, 1, early, 0);
      assertEquals(dataOf(0, 3)[2], data[2]);

      MPI.Finalize();
      assertFalse(MPI.Initialized());
      assertRefused("finalized", WORLD::Barrier);
      assertRefused("cannot start again", () -> MPI.Init(args));
      System.out.println(rank() + " of " + size() + " " + Arrays.toString(own));
    }
  }

  /** Leaves behind all that real programs do. With an argument, it omits Finalize too. */
  static final class Careless {
    public static void main(String[] args) throws InterruptedException {
      MPI.Init(args);
      WORLD.Irecv(new int[1], 0, 1, MPI.INT, MPI.ANY_SOURCE, 90);
      WORLD.Irecv(new Object[1], 0, 1, MPI.OBJECT, MPI.ANY_SOURCE, 91);
      int[] data = dataOf(rank(), LARGE);
      if (rank() == 0) {
        WORLD.Isend(data, 0, LARGE, MPI.INT, 1, 1);
        WORLD.Isend(new Object[] {data}, 0, 1, MPI.OBJECT, 1, 2);
        WORLD.Isend(data, 0, LARGE, MPI.INT, 1, 77);
        Arrays.fill(data, 0);
      } else {
        Thread.sleep(200);
        int[][] rows = new int[1][];
        WORLD.Recv(rows, 0, 1, MPI.OBJECT, 0, 2);
        WORLD.Recv(data, 0, LARGE, MPI.INT, 0, 1);
        assertArrayEquals(
            new int[][] {dataOf(0, LARGE), dataOf(0, LARGE)}, new int[][] {data, rows[0]});
        System.out.println("received late");
      }
      if (args.length == 0) {
        MPI.Finalize();
      }
    }
  }

  /** Leaves short messages that have arrived, from the other rank and from itself. */
  static final class Unread {
    public static void main(String[] args) {
      MPI.Init(args);
      WORLD.Send(new int[3], 0, 3, MPI.INT, next(), 5);
      MPI.COMM_SELF.Send(new int[3], 0, 3, MPI.INT, 0, 6);
      WORLD.Probe(previous(), 5);
      MPI.Finalize();
      System.out.println("finalized");
    }
  }

  /** The first thread is busy with requests of its own when a second one first calls MPI. */
  static final class Latecomer {
    public static void main(String[] args) throws InterruptedException {
      MPI.Init(args);
      Thread second = new Thread(() -> exchange(1, 20_000));
      exchange(0, 2_000);
      second.start();
      while (second.isAlive()) {
        exchange(0, 100);
      }
      second.join();
      MPI.Finalize();
      System.out.println("finalized");
    }

    private static void exchange(int tag, int rounds) {
      int[] got = new int[2];
      for (int round = 0; round < rounds; round++) {
        Request receive = WORLD.Irecv(got, 0, 2, MPI.INT, 0, tag);
        WORLD.Ssend(new int[] {tag, round}, 0, 2, MPI.INT, 0, tag);
        receive.Wait();
        assertArrayEquals(new int[] {tag, round}, got);
      }
    }
  }

  /** Answers requests on a second thread, which is still waiting for more at Finalize. */
  static final class Listener {
    public static void main(String[] args) {
      MPI.Init(args);
      new Thread(Listener::serve).start();
      String[] text = {"from " + rank()};
      WORLD.Sendrecv_replace(text, 0, 1, MPI.OBJECT, next(), 1, next(), 2);
      System.out.println(text[0]);
      MPI.Finalize();
    }

    private static void serve() {
      String[] text = new String[1];
      while (true) {
        int client = WORLD.Recv(text, 0, 1, MPI.OBJECT, MPI.ANY_SOURCE, 1).source;
        WORLD.Send(new String[] {text[0] + " through " + rank()}, 0, 1, MPI.OBJECT, client, 2);
      }
    }
  }

  /** Two threads come to MPI after Finalize: one to receive, and one to send. */
  static final class Stragglers {
    public static void main(String[] args) {
      MPI.Init(args);
      MPI.Finalize();
      new Thread(() -> WORLD.Recv(new int[1], 0, 1, MPI.INT, 0, 0), "listener").start();
      new Thread(() -> WORLD.Send(new int[1], 0, 1, MPI.INT, 0, 0), "sender").start();
    }
  }

  /** Rank 1 fails in the way that the argument names, while rank 0 waits for it. */
  static final class Failing {
    public static void main(String[] args) {
      MPI.Init(args);
      if (rank() == 1 && args[0].equals("abort")) {
        WORLD.Abort(42);
      } else if (rank() == 1 && args[0].equals("uncaught")) {
        WORLD.Send(new int[1], 0, 1, MPI.INT, 5, 0);
      } else if (rank() == 1) {
        WORLD.Errhandler_set(MPI.ERRORS_ARE_FATAL);
        assertThrows(MPIException.class, () -> WORLD.Send(new int[1], 0, 1, MPI.INT, 5, 0));
      }
      WORLD.Sendrecv_replace(new int[1], 0, 1, MPI.INT, next(), 0, previous(), 0);
      System.out.println("went on");
      MPI.Finalize();
    }
  }

  /** One thread waits for a large message, which comes only after another has had collections. */
  static final class TwoThreads {
    public static void main(String[] args) throws InterruptedException {
      MPI.Init(args);
      int[] data = dataOf(rank(), LARGE);
      WORLD.Bcast(data, 0, LARGE, MPI.INT, 0);
      assertArrayEquals(new long[] {1, 0}, Environment.largeTransfers());
      if (rank() == 0) {
        Thread allocator = new Thread(TwoThreads::allocateAndSend);
        allocator.start();
        WORLD.Recv(data, 0, LARGE, MPI.INT, 1, 0);
        allocator.join();
        assertArrayEquals(dataOf(1, LARGE), data);
        System.out.println("pinned, copied: " + Arrays.toString(Environment.largeTransfers()));
      } else {
        WORLD.Recv(new int[1], 0, 1, MPI.INT, 0, 0);
        WORLD.Send(dataOf(1, LARGE), 0, LARGE, MPI.INT, 0, 0);
      }
      MPI.Finalize();
    }

    private static void allocateAndSend() {
      // On Intel MPI a receive waits for its message before it chooses a route.
      boolean choosesLate = Library.isOneOf(Library.INTEL);
      while (!choosesLate && Arrays.stream(Environment.largeTransfers()).sum() < 2) {
        Thread.yield();
      }
      int[][] garbage = new int[1][];
      for (int i = 0; i < 256; i++) {
        garbage[0] = new int[LARGE];
      }
      WORLD.Send(garbage[0], 0, 1, MPI.INT, 1, 0);
    }
  }

  /** Compiled code finds null by the signal that some libraries take over. */
  static final class NullPointers {
    public static void main(String[] args) {
      MPI.Init(args);
      int[][] rows = {{1}, {2}, {3}, null};
      int[] caught = new int[1];
      for (int i = 0; i < 400_000; i++) {
        caught[0] += isNull(rows[i < 300_000 ? i % 3 : i % 4]) ? 1 : 0;
      }
      WORLD.Allreduce(caught, 0, caught, 0, 1, MPI.INT, MPI.SUM);
      System.out.println(caught[0]);
      MPI.Finalize();
    }

    private static boolean isNull(int[] row) {
      try {
        return row.length < 0;
      } catch (NullPointerException expected) {
        return true;
      }
    }
  }

  /** Runs with a serialization filter, and with a low limit on messages. */
  static final class Restricted {
    public static void main(String[] args) {
      MPI.Init(args);
      for (Object banned : List.of(new TreeMap<>(), new double[1001], List.of(new int[1001]))) {
        MPIException error = assertRefused("REJECTED", () -> echo(banned));
        assertInstanceOf(InvalidClassException.class, error.getCause());
      }
      assertRefused("mpi4j.maxObjectBytes", () -> echo(new byte[100_000]));
      assertArrayEquals(new double[1000], (double[]) echo(new double[1000]));
      System.out.println(echo(new ArrayList<>(List.of("allowed"))));
      MPI.Finalize();
    }

    private static Object echo(Object object) {
      Object[] slot = {object};
      WORLD.Sendrecv_replace(slot, 0, 1, MPI.OBJECT, 0, 0, 0, 0);
      return slot[0];
    }
  }

  /** Sends over a gibibyte: as rows to a posted receive, and serialized to a blocking one. */
  static final class Huge {
    public static void main(String[] args) {
      MPI.Init(args);
      Object[] rows = new Object[34];
      int length = 8 << 20;
      for (String label : new String[] {null, "serialized"}) {
        Arrays.fill(rows, null);
        if (rank() == 0) {
          Arrays.setAll(rows, i -> i == 0 ? label : dataOf(i, length));
          WORLD.Send(rows, 0, rows.length, MPI.OBJECT, 1, 0);
          continue;
        } else if (label == null) {
          WORLD.Irecv(rows, 0, rows.length, MPI.OBJECT, 0, 0).Wait();
        } else {
          WORLD.Recv(rows, 0, rows.length, MPI.OBJECT, 0, 0);
        }
        long bytes = 0;
        for (int i = 1; i < rows.length; i++) {
          assertArrayEquals(dataOf(i, length), (int[]) rows[i]);
          bytes += (long) Integer.BYTES * length;
        }
        System.out.println(rows[0] + " " + (bytes >> 20) + " MiB");
      }
      MPI.Finalize();
    }
  }
}
