package mpi;

/** Reads and writes the pairs of {@link MPI#SHORT_INT}. */
public final class ShortInt extends Struct {
  private final int value = addShort();
  private final int index = setOffset(Integer.BYTES).addInt();

  ShortInt() {}

  @Override
  protected Data newData() {
    return new Data();
  }

  /** A live view of one pair. */
  public final class Data extends Struct.Data {
    /** For {@link Struct#getData}, which gives it storage. */
    public Data() {}

    /** Reads the value. */
    public short getValue() {
      return getShort(value);
    }

    /** Reads the index. */
    public int getIndex() {
      return getInt(index);
    }

    /** Writes the value. */
    public void putValue(short v) {
      putShort(value, v);
    }

    /** Writes the index. */
    public void putIndex(int v) {
      putInt(index, v);
    }
  }
}
