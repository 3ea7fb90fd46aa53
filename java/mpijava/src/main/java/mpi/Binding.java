package mpi;

import mpi4j.Communicator;
import mpi4j.internal.Api;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;
import mpi4j.internal.Numbering;
import mpi4j.internal.ObjectCalls;
import mpi4j.internal.objects.ObjectDispatch;

/** Tells the runtime of this API, and translates between their numberings. */
final class Binding extends Api {
  static final int ANY = -2;
  static final int PROC_NULL = -1;
  static final int UNDEFINED = -1;

  @Override
  public boolean isMpiJava() {
    return true;
  }

  @Override
  public RuntimeException exception(int errorClass, String call, String message, Throwable cause) {
    String advice = errorClass == ErrorClass.TRUNCATE ? Status.adviceOnTruncation() : "";
    return new MPIException(named(call, message) + advice, cause);
  }

  @Override
  public int destination(int rank) {
    return toDestination(rank);
  }

  @Override
  public int source(int rank) {
    return toRank(rank);
  }

  @Override
  public int tag(int tag) {
    return toTag(tag);
  }

  @Override
  public int foundSource(int rank) {
    return fromRank(rank);
  }

  @Override
  public int foundTag(int tag) {
    return fromTag(tag);
  }

  @Override
  protected ObjectCalls objectCalls() {
    return new ObjectDispatch();
  }

  @Override
  public Communicator intracommunicator(long handle) {
    return Intracomm.of(handle);
  }

  static int toRank(int rank) {
    return rank >= 0
        ? rank
        : rank == ANY ? Numbering.ANY_SOURCE : rank == PROC_NULL ? Numbering.PROC_NULL : rank;
  }

  static int fromRank(int rank) {
    return rank >= 0 ? rank : rank == Numbering.ANY_SOURCE ? ANY : PROC_NULL;
  }

  static int toDestination(int rank) {
    if (rank == ANY) {
      throw Errors.raise(ErrorClass.RANK, "dest is ANY_SOURCE, which only a receive can use");
    }
    return toRank(rank);
  }

  static int toTag(int tag) {
    if (tag == Numbering.ANY_TAG) {
      throw Errors.raise(ErrorClass.TAG, "tag " + tag + " is negative, and is not ANY_TAG");
    }
    return tag == ANY ? Numbering.ANY_TAG : tag;
  }

  static int fromTag(int tag) {
    return tag < 0 ? ANY : tag;
  }

  /** Translates a rank, index or kind that may be undefined. */
  static int defined(int value) {
    return value < 0 ? UNDEFINED : value;
  }

  static int fromComparison(int result) {
    return new int[] {MPI.IDENT, MPI.CONGRUENT, MPI.SIMILAR, MPI.UNEQUAL}[result];
  }
}
