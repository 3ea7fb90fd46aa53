package bench;

import mpi.Comm;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.UserFunction;

/** The loops of blocking collectives. */
final class Collectives extends ApiLoop {
  private static final int DOUBLE_INT_BYTES = 16;

  Collectives(Operands operands) {
    super(operands);
  }

  @Override
  Turn turn(String name) {
    return switch (name) {
      case "barrier" -> root -> world.barrier();
      case "bcast" -> root -> world.bcast(root == rank ? out() : in(), count, type, root);
      case "gather" -> root -> world.gather(out(), count, type, in(), count, type, root);
      case "scatter" ->
          root -> world.scatter(root == rank ? out(2) : null, count, type, in(), count, type, root);
      case "allgather" -> root -> world.allGather(out(), count, type, in(), count, type);
      case "alltoall" -> root -> world.allToAll(out(2), count, type, in(), count, type);
      case "reduce" -> root -> world.reduce(out(), in(), count, type, MPI.SUM, root);
      case "allreduce" -> allReduce(count, type, MPI.SUM);
      case "scan" -> {
        Intracomm[] comms = bothOrders();
        yield root -> comms[root].scan(out(), in(), count, type, MPI.SUM);
      }
      case "exscan" -> {
        Intracomm[] comms = bothOrders();
        yield root -> comms[root].exScan(out(), in(), count, type, MPI.SUM);
      }
      case "allreduce-in-place" -> root -> world.allReduce(inOut(1), count, type, MPI.MAX);
      case "allgather-in-place" -> root -> world.allGather(inOut(2), count, type);
      case "minloc" -> allReduce(count / 2, MPI.INT2, MPI.MINLOC);
      case "minloc-double-int" -> allReduce(count / DOUBLE_INT_BYTES, MPI.DOUBLE_INT, MPI.MINLOC);
      case "gatherv" -> root -> world.gatherv(out(), count, type, in(), counts, displs, type, root);
      case "scatterv" ->
          root ->
              world.scatterv(
                  root == rank ? out(2) : null, counts, displs, type, in(), count, type, root);
      case "allgatherv" -> root -> world.allGatherv(out(), count, type, in(), counts, displs, type);
      case "alltoallv" ->
          root -> world.allToAllv(out(2), counts, displs, type, in(), counts, displs, type);
      case "alltoallw" -> {
        int[] bytes = {0, count * storage.element.bytes};
        Datatype[] types = {type, type};
        yield root -> world.allToAllw(out(2), counts, bytes, types, in(), counts, bytes, types);
      }
      case "reduce-scatter" -> root -> world.reduceScatter(out(2), in(), counts, type, MPI.SUM);
      case "reduce-scatter-block" ->
          root -> world.reduceScatterBlock(out(2), in(), count, type, MPI.SUM);
      case "neighbor-allgather" -> {
        Comm line = line();
        yield root -> line.neighborAllGather(out(), count, type, in(), count, type);
      }
      case "neighbor-allgatherv" -> {
        Comm line = line();
        yield root -> line.neighborAllGatherv(out(), count, type, in(), counts, displs, type);
      }
      case "neighbor-alltoall" -> {
        Comm line = line();
        yield root -> line.neighborAllToAll(out(2), count, type, in(), count, type);
      }
      case "neighbor-alltoallv" -> {
        Comm line = line();
        yield root ->
            line.neighborAllToAllv(out(2), counts, displs, type, in(), counts, displs, type);
      }
      case "user-op" -> {
        Op sum = new Op(new Sum(), true);
        onClose(sum::free);
        yield allReduce(count, type, sum);
      }
      default -> null;
    };
  }

  private Turn allReduce(int items, Datatype itemType, Op op) {
    return root -> world.allReduce(out(), in(), items, itemType, op);
  }

  /** A scan's first rank waits for nobody, so the ranks take turns at being first. */
  private Intracomm[] bothOrders() {
    Intracomm reversed = world.split(0, peer);
    onClose(reversed::free);
    return new Intracomm[] {world, reversed};
  }

  private static final class Sum extends UserFunction {
    @Override
    public void call(Object inVec, Object inOutVec, int count, Datatype datatype) {
      double[] in = (double[]) inVec;
      double[] inOut = (double[]) inOutVec;
      for (int i = 0; i < count; i++) {
        inOut[i] += in[i];
      }
    }
  }
}
