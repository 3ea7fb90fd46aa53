import static mpi.MPI.DOUBLE;

import java.io.IOException;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.*;

/** The code of the guide to Open MPI's API, for two ranks. */
public class Guide {
  private static Intracomm comm;
  private static int rank;
  private static int other;

  public static void main(String[] args) throws IOException {
    Check.equal(MPI.THREAD_MULTIPLE, MPI.InitThread(args, MPI.THREAD_MULTIPLE));
    comm = MPI.COMM_WORLD;
    rank = comm.getRank();
    other = 1 - rank;
    buffers();
    datatypes();
    objects();
    window();
    file();
    errors();
    Check.equal(2, Nodes.discover(rank).getSize());
    System.out.println("rank " + rank + " agrees");
    MPI.Finalize();
  }

  private static void buffers() {
    double[] row = {0, 0, 10 + rank};
    Request[] halo = {
      comm.iRecv(row, 1, DOUBLE, other, 0), comm.iSend(MPI.slice(row, 2), 1, DOUBLE, other, 0)
    };
    Request.waitAll(halo);
    Check.equal(10.0 + other, row[0]);

    int[] all = new int[2];
    all[rank] = 5 + rank;
    comm.allGather(all, 1, MPI.INT);
    Check.equal(new int[] {5, 6}, all);
  }

  private static void datatypes() {
    double[] grid = {1, 2, 3, 4, 5, 6};
    try (Datatype column =
        Datatype.createSubarray(
            new int[] {2, 3}, new int[] {2, 1}, new int[] {0, 1}, MPI.ORDER_C, DOUBLE)) {
      column.commit();
      if (rank == 0) {
        comm.send(grid, 1, column, other, 0);
      } else {
        Status status = comm.recv(grid, 6, DOUBLE, MPI.ANY_SOURCE, MPI.ANY_TAG);
        Check.equal(2, status.getCount(DOUBLE));
        Check.equal(new double[] {2, 5, 3, 4, 5, 6}, grid);
      }
    }

    byte[] best = new byte[MPI.doubleInt.getExtent()];
    DoubleInt.Data pair = MPI.doubleInt.getData(best);
    pair.putValue(2.5 * rank);
    pair.putIndex(comm.getRank());
    comm.allReduce(best, 1, MPI.DOUBLE_INT, MPI.MAXLOC);
    Check.equal(1, pair.getIndex());
  }

  private static void objects() {
    if (rank == 0) {
      comm.sendObject("first", other, 1);
      comm.sendObject("second", other, 2);
    } else {
      Check.equal("first", comm.recvObject(String.class, other, 1));
      Message message = new Message();
      message.mProbe(other, 2, comm);
      Check.equal("second", message.mRecvObject(String.class));
    }
    String word = comm.bcastObject("from " + rank, 1);
    Check.equal("from 1", word);
    Check.equal(rank == 0 ? List.of(0, 1) : List.of(), comm.gatherObjects(rank, 0));
    Check.equal(List.of(0, 1), comm.allGatherObjects(rank));
    Check.equal(7 + rank, comm.scatterObjects(List.of(7, 8), 0));
  }

  private static void window() {
    LongBuffer one = MPI.newLongBuffer(1).put(0, 1);
    LongBuffer ticket = MPI.newLongBuffer(1);
    try (Win win = Win.allocate(8, 8, MPI.INFO_NULL, comm)) {
      win.getBuffer().putLong(0, 0);
      comm.barrier();
      win.lock(MPI.LOCK_SHARED, 0, 0);
      win.fetchAndOp(one, ticket, MPI.LONG, 0, 0, MPI.SUM);
      win.unlock(0);
    }
    comm.allReduce(ticket, 1, MPI.LONG, MPI.SUM);
    Check.equal(1L, ticket.get(0));
  }

  private static void file() throws IOException {
    double[] block = {rank, rank + 2};
    Datatype subarray =
        Datatype.createSubarray(
            new int[] {2, 2}, new int[] {2, 1}, new int[] {0, rank}, MPI.ORDER_C, DOUBLE);
    subarray.commit();
    try (File file = new File(comm, "matrix.bin", MPI.MODE_CREATE | MPI.MODE_WRONLY)) {
      file.setView(0, DOUBLE, subarray, "native");
      file.writeAll(block, block.length, DOUBLE);
    }
    comm.barrier();
    double[] matrix = new double[4];
    byte[] bytes = Files.readAllBytes(Path.of("matrix.bin"));
    MPI.newByteBuffer(bytes.length).put(bytes).flip().asDoubleBuffer().get(matrix);
    Check.equal(new double[] {0, 1, 2, 3}, matrix);
  }

  private static void errors() {
    try {
      comm.send(new int[1], 1, MPI.INT, 5, 0);
      throw new AssertionError("the send was accepted");
    } catch (MPIException e) {
      Check.equal(MPI.ERR_RANK, e.getErrorClass());
      Check.equal("MPI_ERR_RANK: send: dest 5 is outside the ranks 0 to 1", e.getMessage());
    }
  }
}
