package bench;

import java.util.function.IntFunction;
import mpi.Cartcomm;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** The arguments that loops pass in the mpiJava API. */
abstract class ApiLoop extends JavaLoop {
  final Intracomm world = MPI.COMM_WORLD;
  final Datatype type;

  /** The offset of the data in every buffer. */
  final int at;

  ApiLoop(Operands operands) {
    super(operands, MPI.COMM_WORLD.Rank());
    at = send.offset;
    type =
        switch (storage.element) {
          case BYTE -> MPI.BYTE;
          case SHORT -> MPI.SHORT;
          case INT -> MPI.INT;
          case FLOAT -> MPI.FLOAT;
          case DOUBLE -> MPI.DOUBLE;
        };
  }

  /** Returns the send buffer, with its first block rewritten. */
  final Object out() {
    return out(1);
  }

  final Object out(int blocks) {
    return rewrite(send, blocks).buffer;
  }

  /** Returns the receive buffer. */
  final Object in() {
    return recv.buffer;
  }

  /** Returns the receive buffer, rewritten for a call that also sends from it. */
  final Object inOut() {
    return rewrite(recv, 1).buffer;
  }

  final Datatype committed(Datatype derived) {
    derived.Commit();
    onClose(derived::free);
    return derived;
  }

  final Datatype vector(int stride) {
    return committed(Datatype.Vector(count, 1, stride, type));
  }

  /** Returns the two ranks as a Cartesian grid with open ends. */
  final Cartcomm grid(int... dims) {
    Cartcomm grid = world.Create_cart(dims, new boolean[dims.length], false);
    onClose(grid::Free);
    return grid;
  }

  /** Posts receives whose messages are sent only when the loop is closed. */
  final Request[] pending(int number) {
    return pending(number, int[]::new, MPI.INT);
  }

  /** The same for one item of any type. */
  final Request[] pending(int number, IntFunction<Object> newArray, Datatype item) {
    Intracomm idle = (Intracomm) world.clone();
    Request[] requests = new Request[number];
    for (int i = 0; i < number; i++) {
      requests[i] = idle.Irecv(newArray.apply(1), 0, 1, item, peer, 0);
    }
    onClose(
        () -> {
          world.Barrier();
          for (int i = 0; i < number; i++) {
            idle.Ssend(newArray.apply(1), 0, 1, item, peer, 0);
          }
          Request.Waitall(requests);
          world.Barrier();
          idle.Free();
        });
    return requests;
  }
}
