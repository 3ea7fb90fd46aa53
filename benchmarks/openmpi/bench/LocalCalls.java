package bench;

import mpi.CartComm;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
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
        byte[] packed = new byte[world.packSize(count, type)];
        yield root -> {
          world.pack(out(), count, type, packed, 0);
          world.unpack(packed, 0, in(), count, type);
        };
      }
      case "rank" ->
          root -> {
            for (int i = 0; i < Row.BATCH; i++) {
              answers += world.getRank();
            }
          };
      case "size" ->
          root -> {
            for (int i = 0; i < Row.BATCH; i++) {
              answers += world.getSize();
            }
          };
      case "shift" -> {
        CartComm line = line();
        yield root -> {
          ShiftParms shift = line.shift(0, 1);
          answers +=
              (shift.getRankSource() == peer ? 1 : 0) + (shift.getRankDest() == peer ? 2 : 0);
        };
      }
      case "datatype" -> {
        makeVector();
        // The last type moves data, so that there is a result to check.
        onClose(() -> latest.free());
        onClose(() -> world.sendRecv(out(2), 1, latest, rank, 0, in(), count, type, rank, 0));
        yield root -> {
          latest.free();
          makeVector();
        };
      }
      case "kernel-sum" -> root -> Comm.reduceLocal(argument(send), in(), count, type, MPI.SUM);
      case "kernel-max" -> root -> Comm.reduceLocal(argument(send), in(), count, type, MPI.MAX);
      default -> null;
    };
  }

  private void makeVector() {
    latest = Datatype.createVector(count, 1, 2, type);
    latest.commit();
  }
}
