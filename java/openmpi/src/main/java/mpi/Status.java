package mpi;

import mpi4j.internal.Datatypes;
import mpi4j.internal.Errors;
import mpi4j.internal.Numbering;
import mpi4j.internal.StatusFactory;

/** What a receive or a probe found. */
public final class Status {
  static final StatusFactory<Status> FACTORY =
      new StatusFactory<>() {
        @Override
        public Status create(
            int source,
            int tag,
            long bytes,
            boolean cancelled,
            int index,
            mpi4j.internal.Datatype type,
            int count) {
          return new Status(source, tag, bytes, cancelled, Math.max(index, 0));
        }

        @Override
        public Status[] newArray(int length) {
          return new Status[length];
        }
      };

  private final int source;
  private final int tag;
  private final int index;
  private long bytes;
  private boolean cancelled;

  private Status(int source, int tag, long bytes, boolean cancelled, int index) {
    this.source = source;
    this.tag = tag;
    this.bytes = bytes;
    this.cancelled = cancelled;
    this.index = index;
  }

  /** Returns the status of an array in which no request is active. */
  static Status ofNoRequest() {
    return new Status(Numbering.ANY_SOURCE, Numbering.ANY_TAG, 0, false, Numbering.UNDEFINED);
  }

  /** Returns the sender's rank in the call's communicator. */
  public int getSource() {
    return source;
  }

  /** Returns the message's tag. */
  public int getTag() {
    return tag;
  }

  /** Returns {@link MPI#SUCCESS}, since a call that fails throws. */
  public int getError() {
    return MPI.SUCCESS;
  }

  /** Returns the request's position after an Any or Some call, and otherwise 0. */
  public int getIndex() {
    return index;
  }

  /**
   * Returns the items in the message, or UNDEFINED if one is partial or an int cannot count them
   * ({@code MPI_Get_count}).
   */
  public int getCount(Datatype datatype) throws MPIException {
    return defined(Datatype.required(datatype).itemsIn(bytes));
  }

  /** As {@link #getCount}, without the limit of an int ({@code MPI_Get_count_c}). */
  public long getCountLong(Datatype datatype) throws MPIException {
    long size = Datatype.required(datatype).size();
    boolean isMany = bytes > Integer.MAX_VALUE && size > 0 && bytes % size == 0;
    return isMany ? bytes / size : getCount(datatype);
  }

  /** Returns the primitives in the message, or UNDEFINED ({@code MPI_Get_elements}). */
  public int getElements(Datatype datatype) throws MPIException {
    return defined(Datatype.required(datatype).elementsIn(bytes));
  }

  /** As {@link #getElements}, without the limit of an int ({@code MPI_Get_elements_x}). */
  public Count getElementsX(Datatype datatype) throws MPIException {
    long elements = Datatype.required(datatype).elementsIn(bytes);
    return new Count(elements < 0 ? MPI.UNDEFINED : elements);
  }

  /** Sets the message's length to so many primitives ({@code MPI_Status_set_elements}). */
  public void setElements(Datatype datatype, int count) throws MPIException {
    setElementsX(datatype, new Count(count));
  }

  /** As {@link #setElements}, without the limit of an int ({@code MPI_Status_set_elements_x}). */
  public void setElementsX(Datatype datatype, Count count) throws MPIException {
    bytes =
        Datatypes.bytesOf(Datatype.required(datatype), Errors.require(count, "count").getCount());
  }

  /** Returns whether the request was cancelled ({@code MPI_Test_cancelled}). */
  public boolean isCancelled() throws MPIException {
    return cancelled;
  }

  /** Sets what {@link #isCancelled} answers ({@code MPI_Status_set_cancelled}). */
  public void setCancelled(boolean flag) throws MPIException {
    cancelled = flag;
  }

  private static int defined(long count) {
    return count < 0 || count > Integer.MAX_VALUE ? Numbering.UNDEFINED : (int) count;
  }
}
