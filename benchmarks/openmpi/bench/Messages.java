package bench;

import java.util.Arrays;
import mpi.Datatype;
import mpi.Request;

/** The loops of blocking point-to-point calls. */
final class Messages extends ApiLoop {
  private double[][] arrived;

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
              world.sSend(out(), count, type, peer, 0);
            } else {
              world.recv(in(), count, type, peer, 0);
            }
          };
      case "sendrecv" -> sendRecv(peer);
      case "self" -> sendRecv(rank);
      case "sendrecv-replace" ->
          root -> world.sendRecvReplace(inOut(1), count, type, peer, 0, peer, 0);
      case "contiguous" -> pingPong(1, count / 4, committed(Datatype.createContiguous(4, type)));
      case "freed" -> {
        Arrays.stream(pending(Row.PENDING)).forEach(Request::free);
        yield pingPong(1, count, type);
      }
      case "probe" ->
          root -> {
            if (root == rank) {
              world.send(out(), count, type, peer, 0);
            } else {
              world.recv(in(), world.probe(peer, 0).getCount(type), type, peer, 0);
            }
          };
      case "vector" -> pingPong(2, 1, vector(2));
      case "column" -> pingPong(1, 1, vector(Row.MATRIX_WIDTH));
      case "indexed" -> {
        int[] lengths = new int[count / 2];
        Arrays.fill(lengths, 2);
        Datatype indexed = Datatype.createIndexed(lengths, unevenDisplacements(), type);
        yield pingPong(2, 1, committed(indexed));
      }
      case "struct" -> {
        int[] displacements = {0, 2 * storage.element.bytes};
        Datatype[] types = {type, type};
        Datatype struct = Datatype.createStruct(new int[] {1, 3}, displacements, types);
        yield pingPong(2, count / 4, committed(struct));
      }
      case "objects" -> objects();
      default -> Payload.of(name) == null ? null : object(Payload.of(name));
    };
  }

  private Turn pingPong(int blocks, int items, Datatype itemType) {
    return root -> {
      if (root == rank) {
        world.send(out(blocks), items, itemType, peer, 0);
      } else {
        world.recv(in(), items, itemType, peer, 0);
      }
    };
  }

  private Turn sendRecv(int other) {
    return root -> world.sendRecv(out(), count, type, other, 0, in(), count, type, other, 0);
  }

  private Turn object(Payload payload) {
    Object sent = payload.make(send, count);
    Object[] got = new Object[1];
    onClose(() -> payload.store(got[0], recv, count));
    return root -> {
      if (root == rank) {
        world.sendObject(sent, peer, 0);
      } else {
        got[0] = world.recvObject(Object.class, peer, 0);
      }
    };
  }

  private Turn objects() {
    double[][] rows = sendAsRows();
    arrived = new double[0][];
    onClose(() -> storeRows(arrived));
    return root -> {
      if (root == rank) {
        world.sendObject(rows, peer, 0);
      } else {
        arrived = world.recvObject(double[][].class, peer, 0);
      }
    };
  }
}
