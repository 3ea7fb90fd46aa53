package mpi4j.onesided;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.lang.ref.WeakReference;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.function.Executable;

/** What the tests of this suite have in common. */
final class Checks {
  private Checks() {}

  static int rank() {
    return MPI.COMM_WORLD.getRank();
  }

  static int size() {
    return MPI.COMM_WORLD.getSize();
  }

  static int next() {
    return (rank() + 1) % size();
  }

  static int previous() {
    return (rank() + size() - 1) % size();
  }

  static IntBuffer ints(int... values) {
    return MPI.newIntBuffer(values.length).put(0, values);
  }

  static LongBuffer longs(long... values) {
    return MPI.newLongBuffer(values.length).put(0, values);
  }

  static int[] array(IntBuffer buffer) {
    int[] values = new int[buffer.capacity()];
    buffer.get(0, values);
    return values;
  }

  static Datatype committed(Datatype type) {
    type.commit();
    return type;
  }

  static String refused(int errorClass, Executable call) {
    MPIException error = assertThrows(MPIException.class, call);
    assertEquals(errorClass, error.getErrorClass(), error::getMessage);
    return error.getMessage();
  }

  static boolean survivesCollection(WeakReference<?> reference) {
    System.gc();
    return reference.get() != null;
  }
}
