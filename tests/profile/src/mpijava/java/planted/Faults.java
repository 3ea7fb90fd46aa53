package planted;

import mpi.Intracomm;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;

/** Three ranks with four faults, and then a call of each kind. Comments mark lines for the test. */
public final class Faults {
  private Faults() {}

  public static void main(String[] args) throws InterruptedException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.Rank();
    Intracomm reversed = world.Split(0, -rank);
    double[] two = new double[2];

    for (int i = 0; i < 20_000 && rank < 2; i++) {
      if (rank == 0) {
        world.Send(two, 0, 1, MPI.DOUBLE, 1, 0);
      } else {
        world.Recv(two, 0, 1, MPI.DOUBLE, 0, 0);
      }
    }
    for (int step = 0; step < 3; step++) {
      Thread.sleep(rank == 2 ? 200 : 0);
      reversed.Allreduce(two, 0, new double[2], 0, 2, MPI.DOUBLE, MPI.SUM); // slow rank
    }
    if (rank == 1) {
      Habits.collect();
    }
    world.Barrier(); // collector
    if (rank == 0) {
      Thread.sleep(350);
      world.Send(two, 0, 2, MPI.DOUBLE, 1, 1);
      world.Send(two, 0, 2, MPI.DOUBLE, 2, 1);
    } else {
      world.Recv(two, 0, 2, MPI.DOUBLE, MPI.ANY_SOURCE, 1); // late sender
    }

    others(world, (rank + 1) % 3, (rank + 2) % 3);
    MPI.Finalize();
  }

  private static void others(Intracomm world, int next, int before) throws InterruptedException {
    Habits.onTwoThreads(
        tag -> {
          for (int round = 0; round < 5; round++) {
            Request got = world.Irecv(new int[3], 0, 3, MPI.INT, before, tag);
            Request sent = world.Isend(new int[3], 0, 3, MPI.INT, next, tag);
            Request.Waitall(new Request[] {got, sent});
          }
        });

    Prequest again = world.Send_init(new byte[5], 0, 5, MPI.BYTE, next, 2);
    again.Start();
    world.Probe(before, 2);
    Request arrived = world.Irecv(new byte[5], 0, 5, MPI.BYTE, before, 2);
    again.Wait();
    arrived.Wait();
    arrived.Test();
    world.Sendrecv_replace(new int[1], 0, 1, MPI.INT, next, 3, before, 3);
    world.Bcast(new long[4], 0, 4, MPI.LONG, 0);

    // The body of so long a message travels apart from it.
    Object[] large = {new byte[200_000]};
    world.Sendrecv(large, 0, 1, MPI.OBJECT, next, 4, new Object[1], 0, 1, MPI.OBJECT, before, 4);
    world.Allgather(new Object[] {"text"}, 0, 1, MPI.OBJECT, new Object[3], 0, 1, MPI.OBJECT);
  }
}
