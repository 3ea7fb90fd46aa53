package mpi;

/** Reads and writes the pairs of {@link MPI#FLOAT_INT}. */
public final class FloatInt extends Struct {
  private final int value = addFloat();
  private final int index = addInt();

  FloatInt() {}

  @Override
  protected Data newData() {
    return new Data();
  }

  /** A live view of one pair. */
  public final class Data extends Struct.Data {
    /** For {@link Struct#getData}, which gives it storage. */
    public Data() {}

    /** Reads the value. */
    public float getValue() {
      return getFloat(value);
    }

    /** Reads the index. */
    public int getIndex() {
      return getInt(index);
    }

    /** Writes the value. */
    public void putValue(float v) {
      putFloat(value, v);
    }

    /** Writes the index. */
    public void putIndex(int v) {
      putInt(index, v);
    }
  }
}
