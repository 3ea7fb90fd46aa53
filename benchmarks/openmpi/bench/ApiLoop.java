package bench;

import mpi.CartComm;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** The arguments that loops pass in Open MPI's API. */
abstract class ApiLoop extends JavaLoop {
  final Intracomm world = MPI.COMM_WORLD;
  final Datatype type;

  ApiLoop(Operands operands) {
    super(operands, MPI.COMM_WORLD.getRank());
    type =
        switch (storage.element) {
          case BYTE -> MPI.BYTE;
          case SHORT -> MPI.SHORT;
          case INT -> MPI.INT;
          case FLOAT -> MPI.FLOAT;
          case DOUBLE -> MPI.DOUBLE;
        };
  }

  /** A slice is made for each call, as programs make it. */
  static Object argument(Data data) {
    return data.offset == 0 ? data.buffer : MPI.slice((double[]) data.buffer, data.offset);
  }

  /** Returns the send buffer, with its first block rewritten. */
  final Object out() {
    return out(1);
  }

  final Object out(int blocks) {
    return argument(rewrite(send, blocks));
  }

  /** Returns the receive buffer. */
  final Object in() {
    return argument(recv);
  }

  /** Returns the receive buffer, rewritten for a call that also sends from it. */
  final Object inOut(int blocks) {
    return argument(rewrite(recv, blocks));
  }

  final Datatype committed(Datatype derived) {
    derived.commit();
    onClose(derived::free);
    return derived;
  }

  final Datatype vector(int stride) {
    return committed(Datatype.createVector(count, 1, stride, type));
  }

  /** Returns the two ranks as a Cartesian line with open ends. */
  final CartComm line() {
    CartComm line = world.createCart(new int[] {2}, new boolean[1], false);
    onClose(line::free);
    return line;
  }

  /** Posts receives whose messages are sent only when the loop is closed. */
  final Request[] pending(int number) {
    Intracomm idle = world.dup();
    Request[] requests = new Request[number];
    for (int i = 0; i < number; i++) {
      requests[i] = idle.iRecv(new int[1], 1, MPI.INT, peer, 0);
    }
    onClose(
        () -> {
          world.barrier();
          for (int i = 0; i < number; i++) {
            idle.sSend(new int[1], 1, MPI.INT, peer, 0);
          }
          Request.waitAll(requests);
          world.barrier();
          idle.free();
        });
    return requests;
  }
}
