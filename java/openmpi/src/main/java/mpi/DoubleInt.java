package mpi;

/** Reads and writes the pairs of {@link MPI#DOUBLE_INT}. */
public final class DoubleInt extends Struct {
  private final int value = addDouble();
  private final int index = addInt();

  DoubleInt() {}

  @Override
  protected Data newData() {
    return new Data();
  }

  /** A live view of one pair. */
  public final class Data extends Struct.Data {
    /** For {@link Struct#getData}, which gives it storage. */
    public Data() {}

    /** Reads the value. */
    public double getValue() {
      return getDouble(value);
    }

    /** Reads the index. */
    public int getIndex() {
      return getInt(index);
    }

    /** Writes the value. */
    public void putValue(double v) {
      putDouble(value, v);
    }

    /** Writes the index. */
    public void putIndex(int v) {
      putInt(index, v);
    }
  }
}
