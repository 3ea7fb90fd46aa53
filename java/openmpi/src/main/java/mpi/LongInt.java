package mpi;

/** Reads and writes the pairs of {@link MPI#LONG_INT}. */
public final class LongInt extends Struct {
  private final int value = addLong();
  private final int index = addInt();

  LongInt() {}

  @Override
  protected Data newData() {
    return new Data();
  }

  /** A live view of one pair. */
  public final class Data extends Struct.Data {
    /** For {@link Struct#getData}, which gives it storage. */
    public Data() {}

    /** Reads the value. */
    public long getValue() {
      return getLong(value);
    }

    /** Reads the index. */
    public int getIndex() {
      return getInt(index);
    }

    /** Writes the value. */
    public void putValue(long v) {
      putLong(value, v);
    }

    /** Writes the index. */
    public void putIndex(int v) {
      putInt(index, v);
    }
  }
}
