package mpi;

import java.nio.Buffer;
import mpi4j.Collectives;
import mpi4j.Communicators;
import mpi4j.Errors;
import mpi4j.Movement;
import mpi4j.Operation;
import mpi4j.Operator;
import mpi4j.Reduction;
import mpi4j.Storage;
import mpi4j.Type;

/** Hands a collective to the runtime, in its blocking or its non-blocking form. */
enum Collective {
  /** Returns null, when the collective has finished. */
  RUN,
  /** Returns the request. */
  START;

  /** A collective whose blocks are alike. */
  Request move(
      long comm,
      Movement kind,
      Object send,
      int sendCount,
      Datatype sendType,
      Object recv,
      int recvCount,
      Datatype recvType,
      int root) {
    Type from = Datatype.type(sendType);
    Type to = Datatype.type(recvType);
    if (this == START) {
      return new Request(
          Collectives.startMove(comm, kind, send, sendCount, from, recv, recvCount, to, root));
    }
    Collectives.move(comm, kind, send, 0, sendCount, from, recv, 0, recvCount, to, root);
    return null;
  }

  /** A {@code v} collective that sends one block. */
  Request gatherv(
      long comm,
      Movement kind,
      Object send,
      int count,
      Datatype sendType,
      Object recv,
      int[] counts,
      int[] displs,
      Datatype recvType,
      int root) {
    return uneven(
        comm, kind, send, count, null, null, sendType, recv, 0, counts, displs, recvType, root);
  }

  /** The {@code v} collective that receives one block. */
  Request scatterv(
      long comm,
      Object send,
      int[] counts,
      int[] displs,
      Datatype sendType,
      Object recv,
      int count,
      Datatype recvType,
      int root) {
    Movement kind = Movement.SCATTER;
    return uneven(
        comm, kind, send, 0, counts, displs, sendType, recv, count, null, null, recvType, root);
  }

  /** A {@code v} collective with many blocks on both sides. */
  Request allToAllv(
      long comm,
      Movement kind,
      Object send,
      int[] scounts,
      int[] sdispls,
      Datatype sendType,
      Object recv,
      int[] rcounts,
      int[] rdispls,
      Datatype recvType) {
    return uneven(
        comm, kind, send, 0, scounts, sdispls, sendType, recv, 0, rcounts, rdispls, recvType, 0);
  }

  Request allToAllw(
      long comm,
      Object send,
      int[] scounts,
      int[] sdispls,
      Datatype[] sendTypes,
      Object recv,
      int[] rcounts,
      int[] rdispls,
      Datatype[] recvTypes) {
    Type[] from = Datatype.types(sendTypes);
    Type[] to = Datatype.types(recvTypes);
    boolean blocks = this == RUN;
    Operation operation =
        Collectives.allToAllW(
            comm, send, scounts, sdispls, from, recv, rcounts, rdispls, to, blocks);
    return blocks ? null : new Request(operation);
  }

  /** A reduction. {@code counts} replaces the count of a reduce-scatter. */
  Request reduce(
      long comm,
      Reduction kind,
      Object send,
      Object recv,
      int count,
      int[] counts,
      Datatype datatype,
      Op op,
      int root) {
    if (send == recv) {
      refuseAlias(comm, kind, send, count, root);
    }
    Type type = Datatype.type(datatype);
    Operator operator = Op.operator(op, datatype);
    if (this == START) {
      return new Request(
          Collectives.startReduce(comm, kind, send, recv, count, counts, type, operator, root));
    }
    boolean inPlace = send == null && kind != Reduction.LOCAL && !Communicators.isInter(comm);
    Object source = inPlace ? Storage.IN_PLACE : send;
    Collectives.reduce(comm, kind, source, 0, recv, 0, count, counts, type, operator, root);
    return null;
  }

  /** The engine would copy the operand. Programs expect an error where Open MPI gives one. */
  private static void refuseAlias(long comm, Reduction kind, Object buf, int count, int root) {
    if (!(buf instanceof Buffer buffer && buffer.isDirect())) {
      return;
    }
    String message = "sendbuf and recvbuf are one direct buffer: use the form with one buffer";
    if (kind == Reduction.ALL_REDUCE && count > 1) {
      throw Errors.raise(comm, MPI.ERR_BUFFER, message, null);
    } else if (kind == Reduction.REDUCE
        && count > 0
        && root == Communicators.rank(comm)
        && !Communicators.isInter(comm)) {
      throw Errors.raise(comm, MPI.ERR_ARG, message, null);
    }
  }

  private Request uneven(
      long comm,
      Movement kind,
      Object send,
      int scount,
      int[] scounts,
      int[] sdispls,
      Datatype sendType,
      Object recv,
      int rcount,
      int[] rcounts,
      int[] rdispls,
      Datatype recvType,
      int root) {
    Type from = Datatype.type(sendType);
    Type to = Datatype.type(recvType);
    if (this == START) {
      return new Request(
          Collectives.startMoveUneven(
              comm, kind, send, scount, scounts, sdispls, from, recv, rcount, rcounts, rdispls, to,
              root));
    }
    Collectives.moveUneven(
        comm, kind, send, 0, scount, scounts, sdispls, from, recv, 0, rcount, rcounts, rdispls, to,
        root);
    return null;
  }
}
