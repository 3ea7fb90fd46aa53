package mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** A live view of one number of {@link MPI#DOUBLE_COMPLEX}. An index counts numbers. */
public final class DoubleComplex {
  private final DoubleBuffer buffer;
  private final int start;

  private DoubleComplex(DoubleBuffer buffer, int index) {
    this.buffer = buffer;
    start = Math.multiplyExact(2, index);
  }

  /** Returns the number at index 0 of the buffer. */
  public static DoubleComplex get(DoubleBuffer buffer) {
    return get(buffer, 0);
  }

  /** Returns a number, counted from index 0 of the buffer. */
  public static DoubleComplex get(DoubleBuffer buffer, int index) {
    return new DoubleComplex(buffer, index);
  }

  /** Returns the first number of an array. */
  public static DoubleComplex get(double[] array) {
    return get(array, 0);
  }

  /** Returns a number of an array. */
  public static DoubleComplex get(double[] array, int index) {
    return get(DoubleBuffer.wrap(array), index);
  }

  /** Returns the number at the buffer's position, in its byte order. */
  public static DoubleComplex get(ByteBuffer buffer) {
    return get(buffer, 0);
  }

  /** Returns a number, counted from the buffer's position and in its byte order. */
  public static DoubleComplex get(ByteBuffer buffer, int index) {
    return get(buffer.asDoubleBuffer(), index);
  }

  /** Reads the real part. */
  public double getReal() {
    return buffer.get(start);
  }

  /** Reads the imaginary part. */
  public double getImag() {
    return buffer.get(start + 1);
  }

  /** Writes the real part. */
  public void putReal(double real) {
    buffer.put(start, real);
  }

  /** Writes the imaginary part. */
  public void putImag(double imag) {
    buffer.put(start + 1, imag);
  }

  /** Returns a buffer that starts at this number. */
  public DoubleBuffer getBuffer() {
    return start == 0 ? buffer : MPI.slice(buffer.duplicate(), start);
  }
}
