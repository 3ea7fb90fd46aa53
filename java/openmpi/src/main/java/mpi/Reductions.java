package mpi;

import java.nio.Buffer;
import mpi4j.internal.Call;
import mpi4j.internal.Communicators;
import mpi4j.internal.Errors;
import mpi4j.internal.Operation;

/** Describes a reduction, as Open MPI's bindings understand them. */
final class Reductions {
  private Reductions() {}

  /** As {@link #of}, for the blocking forms, in which a null send buffer means in place. */
  static Call orInPlace(
      Operation operation,
      long comm,
      Object send,
      Object recv,
      long count,
      Datatype type,
      Op op,
      int root) {
    Call call = of(operation, comm, send, recv, count, type, op, root);
    return send == null && !Communicators.isInter(comm) ? call.inPlace() : call;
  }

  static Call of(
      Operation operation,
      long comm,
      Object send,
      Object recv,
      long count,
      Datatype type,
      Op op,
      int root) {
    if (send == recv && send instanceof Buffer buffer && buffer.isDirect()) {
      refuseAlias(operation, comm, count, root);
    }
    return Call.of(operation, comm)
        .send(send, 0, count, Datatype.type(type))
        .receive(recv, 0, count, Datatype.type(type))
        .op(Op.core(op, type))
        .root(root);
  }

  static Call inPlace(
      Operation operation, long comm, Object buf, long count, Datatype type, Op op) {
    return Call.of(operation, comm)
        .inPlace()
        .receive(buf, 0, count, Datatype.type(type))
        .op(Op.core(op, type));
  }

  /** The engine would copy the operand. Programs expect an error where Open MPI gives one. */
  private static void refuseAlias(Operation operation, long comm, long count, int root) {
    String message = "sendbuf and recvbuf are one direct buffer: use the form with one buffer";
    if (operation == Operation.ALLREDUCE && count > 1) {
      throw Errors.raise(comm, MPI.ERR_BUFFER, message, null);
    } else if (operation == Operation.REDUCE
        && count > 0
        && root == Communicators.rank(comm)
        && !Communicators.isInter(comm)) {
      throw Errors.raise(comm, MPI.ERR_ARG, message, null);
    }
  }
}
