package mpi;

/** Reads and writes the pairs of {@link MPI#INT2}. */
public final class Int2 extends Struct {
  private final int value = addInt();
  private final int index = addInt();

  Int2() {}

  @Override
  protected Data newData() {
    return new Data();
  }

  /** A live view of one pair. */
  public final class Data extends Struct.Data {
    /** For {@link Struct#getData}, which gives it storage. */
    public Data() {}

    /** Reads the value. */
    public int getValue() {
      return getInt(value);
    }

    /** Reads the index. */
    public int getIndex() {
      return getInt(index);
    }

    /** Writes the value. */
    public void putValue(int v) {
      putInt(value, v);
    }

    /** Writes the index. */
    public void putIndex(int v) {
      putInt(index, v);
    }
  }
}
