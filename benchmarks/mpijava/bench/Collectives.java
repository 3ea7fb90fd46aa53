package bench;

import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.User_function;

/** The loops of collectives. */
final class Collectives extends ApiLoop {
  Collectives(Operands operands) {
    super(operands);
  }

  @Override
  Turn turn(String name) {
    return switch (name) {
      case "barrier" -> root -> world.Barrier();
      case "bcast" -> root -> world.Bcast(root == rank ? out() : in(), at, count, type, root);
      case "gather" -> root -> world.Gather(out(), at, count, type, in(), at, count, type, root);
      case "scatter" ->
          root -> world.Scatter(scattered(root), at, count, type, in(), at, count, type, root);
      case "allgather" -> root -> world.Allgather(out(), at, count, type, in(), at, count, type);
      case "alltoall" -> root -> world.Alltoall(out(2), at, count, type, in(), at, count, type);
      case "reduce" -> root -> world.Reduce(out(), at, in(), at, count, type, MPI.SUM, root);
      case "allreduce" -> allreduce(count, type, MPI.SUM);
      case "scan" -> {
        // A scan's first rank waits for nobody, so the ranks take turns at being first.
        Intracomm[] comms = {world, world.Split(0, peer)};
        onClose(comms[1]::Free);
        yield root -> comms[root].Scan(out(), at, in(), at, count, type, MPI.SUM);
      }
      // This API has no form with one buffer, so programs pass the same one twice.
      case "allreduce-in-place" ->
          root -> world.Allreduce(inOut(), at, in(), at, count, type, MPI.MAX);
      case "minloc" -> allreduce(count / 2, MPI.INT2, MPI.MINLOC);
      case "minloc-double2" -> allreduce(count / 2, MPI.DOUBLE2, MPI.MINLOC);
      case "gatherv" ->
          root -> world.Gatherv(out(), at, count, type, in(), at, counts, displs, type, root);
      case "scatterv" ->
          root ->
              world.Scatterv(
                  scattered(root), at, counts, displs, type, in(), at, count, type, root);
      case "allgatherv" ->
          root -> world.Allgatherv(out(), at, count, type, in(), at, counts, displs, type);
      case "alltoallv" ->
          root -> world.Alltoallv(out(2), at, counts, displs, type, in(), at, counts, displs, type);
      case "reduce-scatter" ->
          root -> world.Reduce_scatter(out(2), at, in(), at, counts, type, MPI.SUM);
      case "user-op" -> {
        Op sum = new Op(new Sum(), true);
        onClose(sum::free);
        yield allreduce(count, type, sum);
      }
      default -> null;
    };
  }

  private Turn allreduce(int items, Datatype itemType, Op op) {
    return root -> world.Allreduce(out(), at, in(), at, items, itemType, op);
  }

  /** MPJ Express writes to the send buffer of a rank that is not the root. */
  private Object scattered(int root) {
    return root == rank ? out(2) : in();
  }

  private static final class Sum extends User_function {
    @Override
    public void Call(
        Object invec, int inoffset, Object inoutvec, int inoutoffset, int count, Datatype type) {
      double[] in = (double[]) invec;
      double[] inOut = (double[]) inoutvec;
      for (int i = 0; i < count; i++) {
        inOut[inoutoffset + i] += in[inoffset + i];
      }
    }
  }
}
