package mpi4j.openmpi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.IntBuffer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** Data and assertions that the tests share. */
final class Fixtures {
  private Fixtures() {}

  static Intracomm world() {
    return MPI.COMM_WORLD;
  }

  static int rank() {
    return world().getRank();
  }

  static int size() {
    return world().getSize();
  }

  static int next() {
    return (rank() + 1) % size();
  }

  static int previous() {
    return (rank() + size() - 1) % size();
  }

  static int[] ints(int... values) {
    return values;
  }

  static int[] filled(int length, IntUnaryOperator value) {
    return IntStream.range(0, length).map(value).toArray();
  }

  /** Returns a direct buffer of the values, or null for null. */
  static IntBuffer direct(int... values) {
    return values == null ? null : MPI.newIntBuffer(values.length).put(0, values);
  }

  static int[] contents(IntBuffer buffer) {
    return buffer == null ? null : filled(buffer.capacity(), buffer::get);
  }

  static Datatype committed(Datatype type) {
    type.commit();
    return type;
  }

  static MPIException assertFails(int errorClass, Runnable call) {
    MPIException failure = assertThrows(MPIException.class, call::run);
    assertEquals(errorClass, failure.getErrorClass(), failure::toString);
    assertEquals(errorClass, failure.getErrorCode());
    return failure;
  }
}
