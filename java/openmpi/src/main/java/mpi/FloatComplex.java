package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** A live view of one number of {@link MPI#FLOAT_COMPLEX}. An index counts numbers. */
public final class FloatComplex {
  private final FloatBuffer buffer;
  private final int start;

  private FloatComplex(FloatBuffer buffer, int index) {
    this.buffer = buffer;
    start = Math.multiplyExact(2, index);
  }

  /** Returns the number at index 0 of the buffer. */
  public static FloatComplex get(FloatBuffer buffer) {
    return get(buffer, 0);
  }

  /** Returns a number, counted from index 0 of the buffer. */
  public static FloatComplex get(FloatBuffer buffer, int index) {
    return new FloatComplex(buffer, index);
  }

  /** Returns the first number of an array. */
  public static FloatComplex get(float[] array) {
    return get(array, 0);
  }

  /** Returns a number of an array. */
  public static FloatComplex get(float[] array, int index) {
    return get(FloatBuffer.wrap(array), index);
  }

  /** Returns the number at the buffer's position, in its byte order. */
  public static FloatComplex get(ByteBuffer buffer) {
    return get(buffer, 0);
  }

  /** Returns a number, counted from the buffer's position and in its byte order. */
  public static FloatComplex get(ByteBuffer buffer, int index) {
    return get(buffer.asFloatBuffer(), index);
  }

  /** Reads the real part. */
  public float getReal() {
    return buffer.get(start);
  }

  /** Reads the imaginary part. */
  public float getImag() {
    return buffer.get(start + 1);
  }

  /** Writes the real part. */
  public void putReal(float real) {
    buffer.put(start, real);
  }

  /** Writes the imaginary part. */
  public void putImag(float imag) {
    buffer.put(start + 1, imag);
  }

  /** Returns a buffer that starts at this number. */
  public FloatBuffer getBuffer() {
    return start == 0 ? buffer : MPI.slice(buffer.duplicate(), start);
  }
}
