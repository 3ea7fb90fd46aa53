package bench;

import java.util.Arrays;
import mpi.Datatype;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;

/** The loops of non-blocking and persistent calls. */
final class Requests extends ApiLoop {
  Requests(Operands operands) {
    super(operands);
  }

  @Override
  Turn turn(String name) {
    return switch (name) {
      case "isend" -> pingPong(1, count, type);
      case "isend-vector" -> pingPong(2, 1, vector(2));
      case "isend-column" -> pingPong(1, 1, vector(Row.MATRIX_WIDTH));
      case "exchange" -> {
        Request[] both = new Request[2];
        yield root -> {
          both[0] = world.iRecv(in(), count, type, peer, 0);
          both[1] = world.iSend(out(), count, type, peer, 0);
          Request.waitAll(both);
        };
      }
      case "waitall" -> window();
      case "persistent" -> {
        Prequest[] both = persistent();
        yield root -> {
          if (root == rank) {
            rewrite(send, 1);
          }
          Prequest request = both[root == rank ? 1 : 0];
          request.start();
          request.waitFor();
        };
      }
      case "startall" -> {
        Prequest[] both = persistent();
        yield root -> {
          rewrite(send, 1);
          Prequest.startAll(both);
          Request.waitAll(both);
        };
      }
      case "ibarrier" -> root -> world.iBarrier().waitFor();
      case "ibcast" ->
          root -> world.iBcast(root == rank ? out() : in(), count, type, root).waitFor();
      case "iallreduce" -> root -> world.iAllReduce(out(), in(), count, type, MPI.SUM).waitFor();
      case "ialltoallv" ->
          root ->
              world.iAllToAllv(out(2), counts, displs, type, in(), counts, displs, type).waitFor();
      case "test" -> {
        Request request = pending(1)[0];
        yield root -> answers += request.test() ? 0 : 1;
      }
      case "testany" -> {
        Request[] requests = pending(Row.PENDING);
        yield root -> answers += Request.testAny(requests) == MPI.UNDEFINED ? 1 : 0;
      }
      case "waitany" -> {
        Request[] requests = Arrays.copyOf(pending(Row.PENDING - 1), Row.PENDING);
        yield root -> {
          requests[Row.PENDING - 1] = world.iRecv(in(), count, type, peer, 0);
          world.send(out(), count, type, peer, 0);
          answers += Request.waitAny(requests);
        };
      }
      default -> null;
    };
  }

  private Turn pingPong(int blocks, int items, Datatype itemType) {
    return root -> {
      if (root == rank) {
        world.iSend(out(blocks), items, itemType, peer, 0).waitFor();
      } else {
        world.iRecv(in(), items, itemType, peer, 0).waitFor();
      }
    };
  }

  /** Rank 0 sends a window of messages, and rank 1 replies with an empty one. */
  private Turn window() {
    Data[] buffers = windowBuffers();
    Request[] requests = new Request[Row.WINDOW];
    return root -> {
      rewrite(send, 1);
      for (int i = 0; i < requests.length; i++) {
        requests[i] =
            rank == 0
                ? world.iSend(argument(send), count, type, peer, 0)
                : world.iRecv(argument(buffers[i]), count, type, peer, 0);
      }
      Request.waitAll(requests);
      if (rank == 0) {
        world.recv(in(), 0, type, peer, 0);
      } else {
        world.send(in(), 0, type, peer, 0);
      }
    };
  }

  /** Returns a receive and a send. */
  private Prequest[] persistent() {
    Prequest[] both = {
      world.recvInit(in(), count, type, peer, 0),
      world.sendInit(argument(send), count, type, peer, 0)
    };
    onClose(() -> Arrays.stream(both).forEach(Request::free));
    return both;
  }
}
