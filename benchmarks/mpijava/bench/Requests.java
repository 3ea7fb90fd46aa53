package bench;

import java.util.Arrays;
import mpi.Datatype;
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
          both[0] = world.Irecv(in(), at, count, type, peer, 0);
          both[1] = world.Isend(out(), at, count, type, peer, 0);
          Request.Waitall(both);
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
          request.Start();
          request.Wait();
        };
      }
      case "startall" -> {
        Prequest[] both = persistent();
        yield root -> {
          rewrite(send, 1);
          Prequest.Startall(both);
          Request.Waitall(both);
        };
      }
      case "test" -> {
        Request request = pending(1)[0];
        yield root -> answers += request.Test() == null ? 1 : 0;
      }
      case "testany" -> {
        Request[] requests = pending(Row.PENDING);
        yield root -> answers += Request.Testany(requests) == null ? 1 : 0;
      }
      case "waitany" -> {
        Request[] requests = Arrays.copyOf(pending(Row.PENDING - 1), Row.PENDING);
        yield root -> {
          requests[Row.PENDING - 1] = world.Irecv(in(), at, count, type, peer, 0);
          world.Send(out(), at, count, type, peer, 0);
          answers += Request.Waitany(requests).index;
        };
      }
      default -> null;
    };
  }

  private Turn pingPong(int blocks, int items, Datatype itemType) {
    return root -> {
      if (root == rank) {
        world.Isend(out(blocks), at, items, itemType, peer, 0).Wait();
      } else {
        world.Irecv(in(), at, items, itemType, peer, 0).Wait();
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
                ? world.Isend(send.buffer, at, count, type, peer, 0)
                : world.Irecv(buffers[i].buffer, at, count, type, peer, 0);
      }
      Request.Waitall(requests);
      if (rank == 0) {
        world.Recv(in(), at, 0, type, peer, 0);
      } else {
        world.Send(in(), at, 0, type, peer, 0);
      }
    };
  }

  /** Returns a receive and a send. */
  private Prequest[] persistent() {
    Prequest[] both = {
      world.Recv_init(in(), at, count, type, peer, 0),
      world.Send_init(send.buffer, at, count, type, peer, 0)
    };
    onClose(() -> Arrays.stream(both).forEach(Request::Free));
    return both;
  }
}
