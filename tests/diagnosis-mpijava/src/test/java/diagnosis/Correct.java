package diagnosis;

import static diagnosis.Outcome.CORRECT;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.FLOAT;
import static mpi.MPI.INT;
import static mpi.MPI.OBJECT;
import static mpi.MPI.PACKED;
import static mpi.MPI.PROC_NULL;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Request;
import mpi.User_function;

/** Correct programs that a careless check would reject. */
final class Correct extends Api {
  @Program(is = CORRECT, ranks = 4)
  static void bothSendFirstAsThisApiAllows() {
    int[] value = {rank};
    world.Send(value, 0, 1, INT, partner, 0);
    world.Barrier();
    world.Recv(value, 0, 1, INT, partner, 0);
    assertEquals(partner, value[0]);
  }

  @Program(is = CORRECT, ranks = 4)
  static void anArrayChangesAfterIsendAsThisApiAllows() {
    int[] value = {rank};
    Request request = world.Isend(value, 0, 1, INT, partner, 0);
    value[0] = -1;
    world.Recv(value, 0, 1, INT, partner, 0);
    request.Wait();
    assertEquals(partner, value[0]);
    world.Isend(value, 0, 1, INT, partner, 0);
    world.Recv(value, 0, 1, INT, partner, 0);
  }

  @Program(is = CORRECT, ranks = 4)
  static void packedDataMatchAll() {
    byte[] packed = new byte[world.Pack_size(2, DOUBLE)];
    int length = world.Pack(new double[] {1, 2}, 0, 2, DOUBLE, packed, 0);
    double[] reals = new double[2];
    world.Sendrecv(packed, 0, length, PACKED, partner, 0, reals, 0, 2, DOUBLE, partner, 0);
    assertArrayEquals(new double[] {1, 2}, reals);
  }

  @Program(is = CORRECT, ranks = 4)
  static void pairsMatchTheirElements() {
    float[] reals = {rank, 1};
    world.Sendrecv(reals.clone(), 0, 1, MPI.FLOAT2, partner, 0, reals, 0, 2, FLOAT, partner, 0);
    assertEquals(partner, reals[0]);
    world.Bcast(reals, 0, rank == 0 ? 1 : 2, rank == 0 ? MPI.FLOAT2 : FLOAT, 0);
    assertEquals(1, reals[0]);
  }

  @Program(is = CORRECT, ranks = 4)
  static void receivesInterleaveInOneArray() {
    Datatype column = Datatype.Vector(2, 1, 3, INT);
    column.Commit();
    int[] matrix = new int[8];
    Request[] receives = {
      world.Irecv(matrix, 0, 1, column, partner, 0),
      world.Irecv(matrix, 1, 1, column, partner, 0),
      world.Irecv(matrix, 5, 2, INT, partner, 0),
      world.Irecv(matrix, 0, 0, INT, partner, 0),
      world.Irecv(matrix, 0, 8, INT, PROC_NULL, 0)
    };
    for (int i = 1; i <= 4; i++) {
      world.Send(ints(i, -i), 0, i < 4 ? 2 : 0, INT, partner, 0);
    }
    Request.Waitall(receives);
    assertArrayEquals(ints(1, 2, 0, -1, -2, 3, -3, 0), matrix);
  }

  @Program(is = CORRECT, ranks = 4)
  static void objectsOfAnyLengthMixWithNumbers() {
    Object[] mine = {rank == 0 ? new int[LONG_MESSAGE / 8] : "rank " + rank};
    Object[] all = new Object[size];
    world.Allgather(mine, 0, 1, OBJECT, all, 0, 1, OBJECT);
    assertEquals("rank 3", all[3]);
    int[] number = {0};
    Request[] receives = {
      world.Irecv(all, 0, 1, OBJECT, partner, 0), world.Irecv(number, 0, 1, INT, partner, 0)
    };
    world.Send(mine, 0, 1, OBJECT, partner, 0);
    world.Send(ints(6), 0, 1, INT, partner, 0);
    Request.Waitall(receives);
    assertEquals(6, number[0]);
    world.Sendrecv(mine, 0, 0, OBJECT, partner, 0, number, 0, 1, INT, partner, 0);
  }

  /** The ranks make their operations in different orders, and of different classes. */
  @Program(is = CORRECT, ranks = 4)
  static void eachRankHasItsOwnCopyOfAnOperation() {
    class Add extends User_function {
      @Override
      public void Call(Object in, int from, Object inOut, int to, int count, Datatype type) {
        ((int[]) inOut)[to] += ((int[]) in)[from];
      }
    }

    Op add = new Op(new Add(), true);
    for (int i = 0; i < rank; i++) {
      add = new Op(new Add() {}, true);
    }
    int[] sum = {1};
    world.Allreduce(sum, 0, sum, 0, 1, INT, add);
    assertEquals(size, sum[0]);
  }

  @Program(is = CORRECT, ranks = 4)
  static void communicatorsAreFreedInAnyOrderOrNever() {
    Intracomm[] copies = {(Intracomm) world.clone(), (Intracomm) world.clone()};
    int[] value = {rank};
    copies[0].Bcast(value, 0, 1, INT, 1);
    copies[1].Bcast(value, 0, 1, INT, 2);
    copies[rank % 2].Free();
    if (rank < 2) {
      copies[1 - rank].Free();
    }
    world.Split(rank / 2, 0).Bcast(value, 0, 1, INT, rank / 2);
    assertEquals(1, value[0]);
  }
}
