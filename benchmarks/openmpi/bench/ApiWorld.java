package bench;

import mpi.MPI;

/** A job in Open MPI's API. */
final class ApiWorld implements World {
  @Override
  public Api api() {
    return Api.OPENMPI;
  }

  @Override
  public int init(String[] args, Threads threads) {
    if (threads == Threads.VIRTUAL) {
      MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    } else {
      MPI.Init(args);
    }
    return MPI.COMM_WORLD.getRank();
  }

  @Override
  public void finish() {
    MPI.Finalize();
  }

  @Override
  public double max(double number) {
    double[] larger = new double[1];
    MPI.COMM_WORLD.allReduce(new double[] {number}, larger, 1, MPI.DOUBLE, MPI.MAX);
    return larger[0];
  }

  @Override
  public Loop open(Operands operands) {
    return JavaLoop.open(
        operands.of().row().loop,
        new Messages(operands),
        new Collectives(operands),
        new Requests(operands),
        new Windows(operands),
        new Files(operands),
        new LocalCalls(operands));
  }
}
