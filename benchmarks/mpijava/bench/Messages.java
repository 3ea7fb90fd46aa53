package bench;

import java.util.Arrays;
import java.util.function.DoubleSupplier;
import mpi.Cartcomm;
import mpi.Datatype;
import mpi.MPI;
import mpi.Request;

/** The loops of blocking point-to-point calls. */
final class Messages extends ApiLoop {
  Messages(Operands operands) {
    super(operands);
  }

  @Override
  Turn turn(String name) {
    return switch (name) {
      case "ping-pong", "noise" -> pingPong(1, count, type);
      case "ssend" ->
          root -> {
            if (root == rank) {
              world.Ssend(out(), at, count, type, peer, 0);
            } else {
              world.Recv(in(), at, count, type, peer, 0);
            }
          };
      case "sendrecv" -> sendrecv(peer);
      case "self" -> sendrecv(rank);
      case "sendrecv-replace" ->
          root -> world.Sendrecv_replace(inOut(), at, count, type, peer, 0, peer, 0);
      case "contiguous" -> pingPong(1, count / 4, committed(Datatype.Contiguous(4, type)));
      case "freed" -> {
        Arrays.stream(pending(Row.PENDING)).forEach(Request::Free);
        yield pingPong(1, count, type);
      }
      case "probe" ->
          root -> {
            if (root == rank) {
              world.Send(out(), at, count, type, peer, 0);
            } else {
              world.Recv(in(), at, world.Probe(peer, 0).Get_count(type), type, peer, 0);
            }
          };
      case "vector" -> pingPong(2, 1, vector(2));
      case "column" -> pingPong(1, 1, vector(Row.MATRIX_WIDTH));
      case "indexed" -> {
        int[] lengths = new int[count / 2];
        Arrays.fill(lengths, 2);
        yield pingPong(2, 1, committed(Datatype.Indexed(lengths, unevenDisplacements(), type)));
      }
      case "struct" -> {
        Datatype[] types = {type, type};
        Datatype struct = Datatype.Struct(new int[] {1, 3}, new int[] {0, 2}, types);
        yield pingPong(2, count / 4, committed(struct));
      }
      case "objects" -> objects();
      case "heat" -> {
        DoubleSupplier step = heatSteps();
        yield root -> answers += Math.round(1e6 * step.getAsDouble());
      }
      case "object-irecv" -> object(Payload.SMALL, true);
      case "object-irecv-crowded" -> {
        pending(Row.PENDING, Object[]::new, MPI.OBJECT);
        yield object(Payload.SMALL, true);
      }
      default -> Payload.of(name) == null ? null : object(Payload.of(name), false);
    };
  }

  private Turn pingPong(int blocks, int items, Datatype itemType) {
    return root -> {
      if (root == rank) {
        world.Send(out(blocks), at, items, itemType, peer, 0);
      } else {
        world.Recv(in(), at, items, itemType, peer, 0);
      }
    };
  }

  private Turn sendrecv(int other) {
    return root ->
        world.Sendrecv(out(), at, count, type, other, 0, in(), at, count, type, other, 0);
  }

  private Turn object(Payload payload, boolean posts) {
    Object[] sent = {payload.make(send, count)};
    Object[] got = new Object[1];
    onClose(() -> payload.store(got[0], recv, count));
    return root -> {
      if (root == rank) {
        world.Send(sent, 0, 1, MPI.OBJECT, peer, 0);
      } else if (posts) {
        world.Irecv(got, 0, 1, MPI.OBJECT, peer, 0).Wait();
      } else {
        world.Recv(got, 0, 1, MPI.OBJECT, peer, 0);
      }
    };
  }

  private Turn objects() {
    double[][] rows = sendAsRows();
    double[][] arrived = new double[rows.length][rows.length];
    onClose(() -> storeRows(arrived));
    return root -> {
      if (root == rank) {
        world.Send(rows, 0, rows.length, MPI.OBJECT, peer, 0);
      } else {
        Arrays.fill(arrived, null);
        world.Recv(arrived, 0, rows.length, MPI.OBJECT, peer, 0);
      }
    };
  }

  /** The example is in the unnamed package, which only reflection reaches from here. */
  private DoubleSupplier heatSteps() {
    try {
      return (DoubleSupplier)
          Class.forName("HeatSteps").getConstructor(Cartcomm.class).newInstance(grid(2, 1));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
