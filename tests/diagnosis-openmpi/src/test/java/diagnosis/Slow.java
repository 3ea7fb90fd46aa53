package diagnosis;

import static diagnosis.Jobs.PAST_A_VERDICT_MILLIS;
import static diagnosis.Outcome.HEALTHY;
import static diagnosis.Outcome.HEALTHY_IF_SUSPECTED;
import static mpi.MPI.INT;
import static mpi.MPI.MIN;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import mpi.Datatype;
import mpi.File;
import mpi.Info;
import mpi.MPI;
import mpi.Op;
import mpi.UserFunction;
import mpi.Win;

/** Healthy programs in which all ranks are inside MPI for a long time. */
final class Slow extends Api {
  private static void pause() {
    long end = System.nanoTime() + PAST_A_VERDICT_MILLIS * 1_000_000;
    while (System.nanoTime() < end) {
      LockSupport.parkNanos(end - System.nanoTime());
    }
  }

  private static Op slowSum() {
    UserFunction add =
        new UserFunction() {
          @Override
          public void call(Object in, Object inOut, int count, Datatype type) {
            pause();
            ((int[]) inOut)[0] += ((int[]) in)[0];
          }
        };
    return new Op(add, true);
  }

  @Program(is = HEALTHY, quick = true)
  static void aSlowOperation() {
    int[] sum = {1};
    world.allReduce(sum, 1, INT, slowSum());
    assertEquals(size, sum[0]);
  }

  @Program(is = HEALTHY)
  static void aSlowOperationInsideAWait() {
    int[] sum = {1};
    world.iAllReduce(sum, 1, INT, slowSum()).waitFor();
    assertEquals(size, sum[0]);
  }

  private static final class SlowToCopy implements Serializable {
    private static final long serialVersionUID = 1;

    private void writeObject(ObjectOutputStream out) {
      pause();
    }

    private void readObject(ObjectInputStream in) {
      pause();
    }
  }

  @Program(is = HEALTHY)
  static void anObjectThatIsSlowToCopy() {
    assertEquals(SlowToCopy.class, world.bcastObject(new SlowToCopy(), 0).getClass());
  }

  @Program(is = HEALTHY_IF_SUSPECTED)
  static void aLockThatIsHeldForLong() {
    try (Win window = Win.allocate(8, 4, MPI.INFO_NULL, world)) {
      if (rank == 1) {
        window.lock(MPI.LOCK_EXCLUSIVE, 1, 0);
      }
      world.barrier();
      if (rank == 0) {
        window.lock(MPI.LOCK_EXCLUSIVE, 1, 0);
      } else {
        pause();
      }
      window.unlock(1);
    }
  }

  /** With one int in every eight bytes, and no buffering of writes, each int is a system call. */
  @Program(is = HEALTHY)
  static void aLongFileWrite() {
    Datatype everyOther = Datatype.createResized(INT, 0, 8);
    everyOther.commit();
    Info info = new Info();
    info.set("romio_ds_write", "disable");
    try (File file = scratchFile()) {
      file.setView(0, INT, everyOther, "native", info);
      if (rank == 0) {
        int[] data = new int[2 << 20];
        assertEquals(data.length, file.write(data, data.length, INT).getCount(INT));
      }
    }
  }

  @Program(is = HEALTHY, check = true)
  static void aSendWhoseReceiverIsLatePassesTheCheck() {
    int[] value = {rank == 0 ? 5 : 0};
    if (rank == 0) {
      world.send(value, 1, INT, 1, 0);
    } else {
      pause();
      world.recv(value, 1, INT, 0, 0);
    }
    assertEquals(5, value[0]);
  }

  /** Each is in a call nearly all the time, and each call looks like the one before. */
  @Program(is = HEALTHY)
  static void theSameCallsOverAndOver() {
    long end = System.nanoTime() + PAST_A_VERDICT_MILLIS * 1_000_000;
    int[] more = {1};
    while (more[0] == 1) {
      more[0] = System.nanoTime() < end ? 1 : 0;
      world.allReduce(more, 1, INT, MIN);
    }
  }

  @Program(is = HEALTHY, ranks = 3)
  static void twoRanksTalkWhileTheThirdWaits() {
    long end = System.nanoTime() + PAST_A_VERDICT_MILLIS * 1_000_000;
    int[] more = {1};
    while (rank < 2 && more[0] == 1) {
      int[] mine = {System.nanoTime() < end ? 1 : 0};
      world.sendRecv(mine, 1, INT, partner, 0, more, 1, INT, partner, 0);
      more[0] &= mine[0];
    }
    world.barrier();
  }

  @Program(is = HEALTHY)
  static void aSlowOperationWhileTheOtherHasFinalized() {
    int[] sum = {1};
    world.reduce(sum, 1, INT, slowSum(), 0);
    assertEquals(rank == 0 ? size : 1, sum[0]);
  }

  /** Rank 0 has a thread in MPI, but its main thread waits for one that works. */
  @Program(is = HEALTHY_IF_SUSPECTED, threads = true, says = "recovered")
  static void oneRecoversFromAnExceptionWhileAnotherHasAListener() throws Exception {
    Thread listener = new Thread(() -> world.recv(new int[1], 1, INT, partner, 9));
    listener.start();
    try (Win window = Win.allocate(8, 8, MPI.INFO_NULL, world)) {
      assertEquals(size, window.getGroup().getSize());
      if (rank == 1) {
        throw new IllegalStateException();
      }
      CompletableFuture.runAsync(Slow::pause).get();
    } catch (IllegalStateException expected) {
      System.out.println("recovered");
    }
    world.send(ints(1), 1, INT, partner, 9);
    listener.join();
  }
}
