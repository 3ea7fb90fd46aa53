package typed;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi.MPIException;
import mpi4j.typed.TypedComm;
import org.junit.jupiter.api.function.Executable;

/** These tests are part of each API's suite. Their package is outside mpi4j, as a user's is. */
abstract class Base {
  enum Kind {
    ION,
    ELECTRON {},
    PHOTON
  }

  record Vector(float x, float y, float z) {}

  record Particle(byte charge, double mass, Vector at, Kind kind, boolean isLive) {
    static Particle number(int n) {
      return new Particle(
          (byte) -n, n / 4.0, new Vector(n, -n, 0.5f), Kind.values()[n % 3], n % 2 == 0);
    }
  }

  final TypedComm world = TypedComm.of(MPI.COMM_WORLD);
  final int rank = world.rank();
  final int size = world.size();
  final int last = size - 1;
  final int next = (rank + 1) % size;
  final int previous = (rank + last) % size;

  static <T> List<T> list(int length, IntFunction<T> element) {
    return IntStream.range(0, length).mapToObj(element).toList();
  }

  /** Returns the exception, whose message must have all the words. */
  static MPIException assertFails(Executable call, String... words) {
    MPIException thrown = assertThrows(MPIException.class, call);
    for (String word : words) {
      assertTrue(thrown.getMessage().contains(word), () -> word + " is not in " + thrown);
    }
    return thrown;
  }

  /** The last rank must get its own exception, and the others one that names it and its reason. */
  void assertFailsFromLast(Class<? extends Throwable> own, String reason, Executable call) {
    if (rank == last) {
      String message = assertThrows(own, call).getMessage();
      assertTrue(message.contains(reason), message);
    } else {
      assertFails(call, "failed on rank " + last, reason);
    }
  }

  void assertGoesOn() {
    assertEquals(list(size, from -> from), world.allGather(rank));
  }
}
