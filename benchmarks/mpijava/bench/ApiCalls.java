package bench;

import java.util.List;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Request;

/** The timed calls in the mpiJava API. */
final class ApiCalls implements Calls {
  private final Request[] requests = new Request[Pattern.WINDOW];
  private Intracomm world;
  private Datatype column;

  @Override
  public int init(String[] args) {
    MPI.Init(args);
    world = MPI.COMM_WORLD;
    return world.Rank();
  }

  @Override
  public void finish() {
    MPI.Finalize();
  }

  @Override
  public void barrier() {
    world.Barrier();
  }

  @Override
  public void send(Object data, int count, int peer) {
    world.Send(data, 0, count, MPI.DOUBLE, peer, 0);
  }

  @Override
  public void receive(Object data, int count, int peer) {
    world.Recv(data, 0, count, MPI.DOUBLE, peer, 0);
  }

  @Override
  public void allreduce(Object from, Object into, int count) {
    world.Allreduce(from, 0, into, 0, count, MPI.DOUBLE, MPI.SUM);
  }

  @Override
  public void bcast(Object data, int count, int root) {
    world.Bcast(data, 0, count, MPI.DOUBLE, root);
  }

  @Override
  public void scatter(Object from, Object into, int count, int root) {
    world.Scatter(from, 0, count, MPI.DOUBLE, into, 0, count, MPI.DOUBLE, root);
  }

  @Override
  public void window(Object[] buffers, boolean sends, int peer) {
    for (int i = 0; i < requests.length; i++) {
      requests[i] =
          sends
              ? world.Isend(buffers[i], 0, 1, MPI.DOUBLE, peer, 0)
              : world.Irecv(buffers[i], 0, 1, MPI.DOUBLE, peer, 0);
    }
    Request.Waitall(requests);
  }

  @Override
  public void column(double[] matrix, boolean sends, boolean blocks, int peer) {
    if (column == null) {
      column = Datatype.Vector(Pattern.SIDE, 1, Pattern.SIDE, MPI.DOUBLE);
    }
    if (!blocks) {
      (sends
              ? world.Isend(matrix, 0, 1, column, peer, 0)
              : world.Irecv(matrix, 0, 1, column, peer, 0))
          .Wait();
    } else if (sends) {
      world.Send(matrix, 0, 1, column, peer, 0);
    } else {
      world.Recv(matrix, 0, 1, column, peer, 0);
    }
  }

  @Override
  public void sendRows(double[][] rows, int peer) {
    world.Send(rows, 0, rows.length, MPI.OBJECT, peer, 0);
  }

  @Override
  public double[][] receiveRows(int count, int peer) {
    double[][] rows = new double[count][];
    world.Recv(rows, 0, count, MPI.OBJECT, peer, 0);
    return rows;
  }

  @Override
  public List<Kernel> kernels() {
    byte[][] bytes = {new byte[1 << 20], new byte[1 << 20]};
    short[][] shorts = {new short[1 << 19], new short[1 << 19]};
    float[][] floats = {new float[1 << 18], new float[1 << 18]};
    double[][] doubles = {new double[1 << 17], new double[1 << 17]};
    bytes[0][9] = bytes[1][9] = 100;
    shorts[0][9] = shorts[1][9] = 20_000;
    floats[0][8] = -3;
    doubles[0][8] = 3;
    doubles[0][10] = -3;
    doubles[0][11] = 7;
    return List.of(
        new Kernel(
            "BYTE sum", reduce(bytes, 1 << 20, MPI.BYTE, MPI.SUM), () -> bytes[1][9] == (byte) 200),
        new Kernel(
            "SHORT sum",
            reduce(shorts, 1 << 19, MPI.SHORT, MPI.SUM),
            () -> shorts[1][9] == (short) 40_000),
        new Kernel(
            "DOUBLE max", reduce(doubles, 1 << 17, MPI.DOUBLE, MPI.MAX), () -> doubles[1][8] == 3),
        new Kernel(
            "FLOAT2 minloc",
            reduce(floats, 1 << 17, MPI.FLOAT2, MPI.MINLOC),
            () -> floats[1][8] == -3),
        new Kernel(
            "DOUBLE2 minloc",
            reduce(doubles, 1 << 16, MPI.DOUBLE2, MPI.MINLOC),
            () -> doubles[1][11] == 7));
  }

  private Runnable reduce(Object[] operands, int count, Datatype type, Op op) {
    return () -> world.Reduce_local(operands[0], operands[1], count, type, op);
  }
}
