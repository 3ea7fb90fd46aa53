package mpi4j.internal;

/** What a {@link Call} does. The names are those of the engine's table of operations. */
public enum Operation {
  /** Ready sends are standard ones, since programs issue them too early. */
  SEND,
  BSEND,
  SSEND,
  /** Its owner may also be a message that {@link #MPROBE} has taken. */
  RECV,
  SENDRECV,
  PROBE,
  MPROBE,
  /** For {@link Completion} alone, as is the next. */
  WAITSOME,
  WAITALL,
  BARRIER,
  /** Its buffer is the receiving side, on the root too. */
  BCAST,
  GATHER,
  GATHERV,
  SCATTER,
  SCATTERV,
  ALLGATHER,
  ALLGATHERV,
  ALLTOALL,
  ALLTOALLV,
  ALLTOALLW,
  NEIGHBOR_ALLGATHER,
  NEIGHBOR_ALLGATHERV,
  NEIGHBOR_ALLTOALL,
  NEIGHBOR_ALLTOALLV,
  REDUCE,
  ALLREDUCE,
  REDUCE_SCATTER,
  REDUCE_SCATTER_BLOCK,
  SCAN,
  EXSCAN,
  REDUCE_LOCAL,
  PUT,
  /** Its origin is the receiving side. */
  GET,
  ACCUMULATE,
  GET_ACCUMULATE,
  COMPARE_AND_SWAP,
  READ_AT,
  READ_AT_ALL,
  READ,
  READ_ALL,
  READ_SHARED,
  READ_ORDERED,
  WRITE_AT,
  WRITE_AT_ALL,
  WRITE,
  WRITE_ALL,
  WRITE_SHARED,
  WRITE_ORDERED,
  PACK,
  UNPACK,
  /** For {@link Reducer} alone, as is the next. */
  FILL_OPERAND,
  RETURN_OPERAND,
  /** A checksum of the sending side, for {@link Check}. */
  FINGERPRINT;

  final int code;

  /** How much of each side's array is worth copying to the frame. */
  final int sendGuess;

  final int receiveGuess;

  Operation() {
    int entry = Constants.small("operation." + name());
    code = entry & 0xff;
    sendGuess = entry >> 8 & 0xff;
    receiveGuess = entry >> 16;
  }

  /** Returns whether it is a send or a receive. */
  boolean isMessage() {
    return this == SEND || this == BSEND || this == SSEND || this == RECV;
  }

  /** Returns whether it reads or writes a file. */
  public boolean isOnFile() {
    return compareTo(READ_AT) >= 0 && compareTo(WRITE_ORDERED) <= 0;
  }

  /** Returns whether all ranks of a file make it together. */
  public boolean isCollectiveOnFile() {
    return switch (this) {
      case READ_AT_ALL, READ_ALL, READ_ORDERED, WRITE_AT_ALL, WRITE_ALL, WRITE_ORDERED -> true;
      default -> false;
    };
  }

  /** Returns whether it is one-sided. */
  boolean isOnWindow() {
    return compareTo(PUT) >= 0 && compareTo(COMPARE_AND_SWAP) <= 0;
  }

  /** Returns whether its blocking form can tell the program what other ranks have done. */
  boolean hearsFromOthers() {
    return switch (this) {
      case SEND, BSEND, PACK, UNPACK, FILL_OPERAND, RETURN_OPERAND, FINGERPRINT -> false;
      default -> !isOnWindow();
    };
  }
}
