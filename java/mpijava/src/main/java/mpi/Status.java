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
          }
          return status;
        }

        @Override
        public Status[] newArray(int length) {
          return new Status[length];
        }
      };

  /** The sender's rank in the call's communicator. */
  public int source = Binding.ANY;

  /** The message's tag. */
  public int tag = Binding.ANY;

  /** The request's position after Waitany, Waitsome and their tests, else {@link MPI#UNDEFINED}. */
  public int index = Binding.UNDEFINED;

  /** The items that a receive got. */
  public int count;

  /** The elements that a receive got. */
  public int numEls;

  private long bytes;
  private boolean cancelled;

  /** The count of the receive, which is the answer for a datatype of size 0. */
  private int emptyItems;

  /** Makes the status of no message. */
  public Status() {}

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
