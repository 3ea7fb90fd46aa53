package planted;

import java.nio.IntBuffer;
import java.util.List;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Win;
import mpi4j.typed.TypedComm;

/** Three ranks with four faults, and then a call of each kind. Comments mark lines for the test. */
public final class Faults {
  private Faults() {}

  public static void main(String[] args) throws InterruptedException {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.getRank();
    Thread.currentThread().setName("<img src=x onerror=alert(2)>");
    Intracomm reversed = world.split(0, -rank);
    reversed.setName("</script><img src=x onerror=alert(1)>");
    double[] two = new double[2];

    for (int i = 0; i < 20_000 && rank < 2; i++) {
      if (rank == 0) {
        world.send(two, 1, MPI.DOUBLE, 1, 0);
      } else {
        world.recv(two, 1, MPI.DOUBLE, 0, 0);
      }
    }
    for (int step = 0; step < 3; step++) {
      Thread.sleep(rank == 2 ? 200 : 0);
      reversed.allReduce(two, 2, MPI.DOUBLE, MPI.SUM); // slow rank
    }
    if (rank == 1) {
      Habits.collect();
    }
    world.barrier(); // collector
    if (rank == 0) {
      Thread.sleep(350);
      world.send(two, 2, MPI.DOUBLE, 1, 1);
      world.send(two, 2, MPI.DOUBLE, 2, 1);
    } else {
      world.recv(two, 2, MPI.DOUBLE, MPI.ANY_SOURCE, 1); // late sender
    }

    others(world, (rank + 1) % 3, (rank + 2) % 3);
    MPI.Finalize();
  }

  private static void others(Intracomm world, int next, int before) throws InterruptedException {
    Habits.onTwoThreads(
        tag -> {
          for (int round = 0; round < 5; round++) {
            Request got = world.iRecv(new int[3], 3, MPI.INT, before, tag);
            Request sent = world.iSend(new int[3], 3, MPI.INT, next, tag);
            Request.waitAll(new Request[] {got, sent});
          }
        });

    Prequest again = world.sendInit(new byte[5], 5, MPI.BYTE, next, 2);
    again.start();
    Message message = new Message();
    message.mProbe(before, 2, world);
    message.mRecv(new byte[5], 5, MPI.BYTE);
    again.waitFor();
    world.sendRecvReplace(new int[1], 1, MPI.INT, next, 3, before, 3);
    world.bcast(new long[4], 4, MPI.LONG, 0);
    world.allGather(new int[6], 2, MPI.INT);

    IntBuffer one = MPI.newIntBuffer(1);
    Win window = new Win(MPI.newIntBuffer(1), 1, 1, MPI.INFO_NULL, world);
    window.fence(0);
    window.put(one, 1, MPI.INT, next, 0, 1, MPI.INT);
    window.fence(0);
    window.free();

    world.bcastObject("text", 0);
    TypedComm typed = TypedComm.of(world);
    typed.sum(1.0);
    typed.sum(new int[2]);
    typed.exchange(List.of("a", "b"), item -> next);
    typed.sendReceive("text", next, String.class, before, 4);
  }
}
