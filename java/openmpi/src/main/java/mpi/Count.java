package mpi;

/** A count that may exceed an int ({@code MPI_Count}). */
@SuppressWarnings("rawtypes") // Programs rely on the raw interface.
public final class Count implements Comparable {
  private long count;

  /** Makes one with a value. */
  public Count(long count) {
    this.count = count;
  }

  /** Returns the value. */
  public long getCount() {
    return count;
  }

  /** Sets the value. */
  public void setCount(long count) {
    this.count = count;
  }

  @Override
  public int compareTo(Object obj) {
    return Long.compare(count, ((Count) obj).count);
  }

  @Override
  public boolean equals(Object obj) {
    return obj instanceof Count other && count == other.count;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(count);
  }

  @Override
  public String toString() {
    return Long.toString(count);
  }
}
