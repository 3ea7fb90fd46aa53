package mpi;

import mpi4j.internal.StatusFactory;

/** What a receive or a probe found. */
public class Status {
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
          Status status = new Status();
          status.source = Binding.fromRank(source);
          status.tag = Binding.fromTag(tag);
          status.index = Binding.defined(index);
          status.bytes = bytes;
          status.cancelled = cancelled;
          if (type != null) {
            boolean arrived = source >= 0;
            status.emptyItems = arrived ? count : 0;
            status.count = status.items(type);
            status.numEls = status.elements(type);
            status.correctProbe();
          }
          return status;
        }

        @Override
        public Status[] newArray(int length) {
          return new Status[length];
        }
      };

  /**
   * The last that a probe has made, until its message is received. Threads may miss each other's.
   */
  private static Status lastProbe;

  /** The sender's rank in the call's communicator. */
  public int source = Binding.ANY;

  /** The message's tag. */
  public int tag = Binding.ANY;

  /** The request's position after Waitany, Waitsome and their tests, else {@link MPI#UNDEFINED}. */
  public int index = Binding.UNDEFINED;

  /**
   * The items that a receive got. A message does not carry its datatype, so after a probe this is
   * the fewest that a message of its length can hold, until it has been received. That is right for
   * doubles, longs and objects; {@link #Get_count} is right for all.
   */
  public int count;

  /** The elements that a receive got. After a probe it is as {@link #count}. */
  public int numEls;

  private long bytes;
  private boolean cancelled;

  /** The count of the receive, which is the answer for a datatype of size 0. */
  private int emptyItems;

  /** Makes the status of no message. */
  public Status() {}

  /** Gives a probe's status, which may be null, the counts that its length allows. */
  static Status probed(Status status) {
    if (status != null && status.bytes > 0) {
      long primitives = status.bytes / Math.min(Long.BYTES, Long.lowestOneBit(status.bytes));
      long objects = mpi4j.internal.Datatype.OBJECT.elementsIn(status.bytes);
      status.count =
          (int)
              Math.min(Integer.MAX_VALUE, objects > 0 ? Math.min(objects, primitives) : primitives);
      status.numEls = status.count;
      lastProbe = status;
    }
    return status;
  }

  /** Returns what to add to the error of a message that was too long for its receive. */
  static String adviceOnTruncation() {
    return lastProbe == null
        ? ""
        : ". After a probe, Status.count may be too low: call Get_count with the datatype";
  }

  /** If this is the receive of the message that was last probed, tells that status the truth. */
  private void correctProbe() {
    Status probe = lastProbe;
    if (probe != null && probe.source == source && probe.tag == tag && probe.bytes == bytes) {
      probe.count = count;
      probe.numEls = numEls;
      lastProbe = null;
    }
  }

  /**
   * Returns the items in the message, or {@link MPI#UNDEFINED} for a partial one ({@code
   * MPI_Get_count}).
   */
  public int Get_count(Datatype datatype) throws MPIException {
    return items(Datatype.required(datatype));
  }

  /** Returns the array elements in the message ({@code MPI_Get_elements}). */
  public int Get_elements(Datatype datatype) throws MPIException {
    return elements(Datatype.required(datatype));
  }

  /** Returns whether the request was cancelled ({@code MPI_Test_cancelled}). */
  public boolean Test_cancelled() throws MPIException {
    return cancelled;
  }

  /** Does nothing: a status holds nothing of MPI's. */
  public void free() throws MPIException {}

  private int items(mpi4j.internal.Datatype type) {
    return type.size() == 0 && type.elementsIn(bytes) == 0 ? emptyItems : type.itemsIn(bytes);
  }

  private int elements(mpi4j.internal.Datatype type) {
    if (type.size() == 0) {
      return Binding.UNDEFINED;
    }
    return mpi4j.internal.Datatype.isObject(type)
        ? (int) type.elementsIn(bytes)
        : type.baseElementsIn(bytes);
  }
}
