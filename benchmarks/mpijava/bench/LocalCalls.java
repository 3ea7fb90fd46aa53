package bench;

import mpi.Cartcomm;
import mpi.Datatype;
import mpi.MPI;
import mpi.Op;
import mpi.ShiftParms;

/** The loops of calls that involve no other rank. */
final class LocalCalls extends ApiLoop {
  private Datatype latest;

  LocalCalls(Operands operands) {
    super(operands);
  }

  @Override
  Turn turn(String name) {
    return switch (name) {
      case "pack" -> {
        byte[] packed = new byte[world.Pack_size(count, type)];
        yield root -> {
          world.Pack(out(), at, count, type, packed, 0);
          world.Unpack(packed, 0, in(), at, count, type);
        };
      }
      case "rank" ->
          root -> {
            for (int i = 0; i < Row.BATCH; i++) {
              answers += world.Rank();
            }
          };
      case "size" ->
          root -> {
            for (int i = 0; i < Row.BATCH; i++) {
              answers += world.Size();
            }
          };
      case "shift" -> {
        Cartcomm line = grid(2);
        yield root -> {
          ShiftParms shift = line.Shift(0, 1);
          answers += (shift.rank_source == peer ? 1 : 0) + (shift.rank_dest == peer ? 2 : 0);
        };
      }
      case "datatype" -> {
        makeVector();
        // The last type moves data, so that there is a result to check.
        onClose(() -> latest.free());
        onClose(
            () -> world.Sendrecv(out(2), at, 1, latest, rank, 0, in(), at, count, type, rank, 0));
        yield root -> {
          latest.free();
          makeVector();
        };
      }
      case "kernel-sum" -> reduceLocal(count, type, MPI.SUM);
      case "kernel-max" -> reduceLocal(count, type, MPI.MAX);
      case "kernel-minloc" ->
          reduceLocal(count / 2, type == MPI.FLOAT ? MPI.FLOAT2 : MPI.DOUBLE2, MPI.MINLOC);
      default -> null;
    };
  }

  private Turn reduceLocal(int items, Datatype itemType, Op op) {
    return root -> world.Reduce_local(send.buffer, in(), items, itemType, op);
  }

  private void makeVector() {
    latest = Datatype.Vector(count, 1, 2, type);
    latest.Commit();
  }
}
