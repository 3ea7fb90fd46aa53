package bench;

import java.util.List;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.Request;

/** The timed calls in Open MPI's API. Objects, and arrays in non-blocking calls, are ours alone. */
final class ApiCalls implements Calls {
  private final Request[] requests = new Request[Pattern.WINDOW];
  private Datatype column;

  @Override
  public int init(String[] args) {
    MPI.Init(args);
    return MPI.COMM_WORLD.getRank();
  }

  @Override
  public void finish() {
    MPI.Finalize();
  }

  @Override
  public void barrier() {
    MPI.COMM_WORLD.barrier();
  }

  @Override
  public void send(Object data, int count, int peer) {
    MPI.COMM_WORLD.send(data, count, MPI.DOUBLE, peer, 0);
  }

  @Override
  public void receive(Object data, int count, int peer) {
    MPI.COMM_WORLD.recv(data, count, MPI.DOUBLE, peer, 0);
  }

  @Override
  public void allreduce(Object from, Object into, int count) {
    MPI.COMM_WORLD.allReduce(from, into, count, MPI.DOUBLE, MPI.SUM);
  }

  @Override
  public void bcast(Object data, int count, int root) {
    MPI.COMM_WORLD.bcast(data, count, MPI.DOUBLE, root);
  }

  @Override
  public void scatter(Object from, Object into, int count, int root) {
    MPI.COMM_WORLD.scatter(from, count, MPI.DOUBLE, into, count, MPI.DOUBLE, root);
  }

  @Override
  public void window(Object[] buffers, boolean sends, int peer) {
    for (int i = 0; i < requests.length; i++) {
      requests[i] =
          sends
              ? MPI.COMM_WORLD.iSend(buffers[i], 1, MPI.DOUBLE, peer, 0)
              : MPI.COMM_WORLD.iRecv(buffers[i], 1, MPI.DOUBLE, peer, 0);
    }
    Request.waitAll(requests);
  }

  @Override
  public void column(double[] matrix, boolean sends, boolean blocks, int peer) {
    Comm world = MPI.COMM_WORLD;
    if (column == null) {
      column = Datatype.createVector(Pattern.SIDE, 1, Pattern.SIDE, MPI.DOUBLE);
      column.commit();
    }
    if (!blocks) {
      (sends ? world.iSend(matrix, 1, column, peer, 0) : world.iRecv(matrix, 1, column, peer, 0))
          .waitFor();
    } else if (sends) {
      world.send(matrix, 1, column, peer, 0);
    } else {
      world.recv(matrix, 1, column, peer, 0);
    }
  }

  @Override
  public void sendRows(double[][] rows, int peer) {
    MPI.COMM_WORLD.sendObject(rows, peer, 0);
  }

  @Override
  public double[][] receiveRows(int count, int peer) {
    return MPI.COMM_WORLD.recvObject(double[][].class, peer, 0);
  }

  @Override
  public List<Kernel> kernels() {
    short[][] shorts = {new short[1 << 19], new short[1 << 19]};
    shorts[0][9] = shorts[1][9] = 20_000;
    Runnable sum = () -> Comm.reduceLocal(shorts[0], shorts[1], 1 << 19, MPI.SHORT, MPI.SUM);
    return List.of(new Kernel("SHORT sum", sum, () -> shorts[1][9] == (short) 40_000));
  }
}
