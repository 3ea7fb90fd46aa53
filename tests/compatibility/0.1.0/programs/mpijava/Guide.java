import mpi.*;

/** What the page on migrating shows and promises of the mpiJava API, for two ranks. */
public class Guide {
  public static void main(String[] args) {
    MPI.Init(args);
    Intracomm comm = MPI.COMM_WORLD;
    int rank = comm.Rank();
    packing(comm, rank);
    userOperation(comm, rank);

    Object[] word = {"from " + rank};
    comm.Bcast(word, 0, 1, MPI.OBJECT, 1);
    Check.equal("from 1", word[0]);
    Check.equal(null, comm.Split(MPI.UNDEFINED, 0));
    Check.equal(new int[] {-2, -1, -1}, new int[] {MPI.ANY_SOURCE, MPI.PROC_NULL, MPI.UNDEFINED});
    byte[] attached = new byte[100];
    MPI.Buffer_attach(attached);
    Check.equal(attached, MPI.Buffer_detach());
    Check.equal(true, comm.Attr_get(MPI.TAG_UB) >= 32767);
    Check.equal(2, Nodes.discover(rank).Size());
    System.out.println("rank " + rank + " agrees");
    MPI.Finalize();
  }

  private static void packing(Comm comm, int rank) {
    byte[] packed = new byte[comm.Pack_size(2, MPI.INT) + comm.Pack_size(3, MPI.DOUBLE)];
    if (rank == 0) {
      int position = comm.Pack(new int[] {1, 2}, 0, 2, MPI.INT, packed, 0);
      position = comm.Pack(new double[] {3, 4, 5}, 0, 3, MPI.DOUBLE, packed, position);
      comm.Send(packed, 0, position, MPI.PACKED, 1, 9);
    } else {
      Check.equal(9, comm.Irecv(packed, 0, packed.length, MPI.PACKED, 0, MPI.ANY_TAG).Wait().tag);
      int[] ints = new int[2];
      double[] doubles = new double[3];
      int position = comm.Unpack(packed, 0, ints, 0, 2, MPI.INT);
      comm.Unpack(packed, position, doubles, 0, 3, MPI.DOUBLE);
      Check.equal(new int[] {1, 2}, ints);
      Check.equal(new double[] {3, 4, 5}, doubles);
    }
  }

  /** One that does not commute combines in rank order. */
  private static void userOperation(Intracomm comm, int rank) {
    User_function digits =
        new User_function() {
          @Override
          public void Call(Object in, int from, Object inOut, int to, int count, Datatype type) {
            ((int[]) inOut)[to] += 10 * ((int[]) in)[from];
          }
        };
    int[] number = new int[1];
    comm.Allreduce(new int[] {rank + 1}, 0, number, 0, 1, MPI.INT, new Op(digits, false));
    Check.equal(12, number[0]);
  }
}
