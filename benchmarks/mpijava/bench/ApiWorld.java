package bench;

import mpi.MPI;

/** A job in the mpiJava API, whose Init allows for any threads. */
final class ApiWorld implements World {
  @Override
  public Api api() {
    return Api.MPIJAVA;
  }

  @Override
  public int init(String[] args, Threads threads) {
    MPI.Init(args);
    return MPI.COMM_WORLD.Rank();
  }

  @Override
  public void finish() {
    MPI.Finalize();
  }

  @Override
  public double max(double number) {
    double[] larger = new double[1];
    MPI.COMM_WORLD.Allreduce(new double[] {number}, 0, larger, 0, 1, MPI.DOUBLE, MPI.MAX);
    return larger[0];
  }

  @Override
  public Loop open(Operands operands) {
    return JavaLoop.open(
        operands.of().row().loop,
        new Messages(operands),
        new Collectives(operands),
        new Requests(operands),
        new LocalCalls(operands));
  }
}
