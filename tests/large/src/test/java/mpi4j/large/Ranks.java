package mpi4j.large;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import mpi.File;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.function.Executable;

/** This rank's place in the world, and the memory and files that the tests give it. */
final class Ranks {
  static final Intracomm WORLD = MPI.COMM_WORLD;
  static final int RANK = WORLD.getRank();
  static final int SIZE = WORLD.getSize();
  static final int NEXT = (RANK + 1) % SIZE;
  static final int PREVIOUS = (RANK + SIZE - 1) % SIZE;
  static final int LAST = SIZE - 1;

  private Ranks() {}

  static long[] byRank(IntToLongFunction value) {
    return IntStream.range(0, SIZE).mapToLong(value).toArray();
  }

  static MemorySegment nativeInts(int... values) {
    return Arena.ofAuto().allocateFrom(ValueLayout.JAVA_INT, values);
  }

  /** Returns a heap segment that starts inside an element of an array of another type. */
  static MemorySegment heapInts(int... values) {
    MemorySegment slice =
        MemorySegment.ofArray(new double[values.length + 2]).asSlice(11, 4L * values.length);
    return slice.copyFrom(MemorySegment.ofArray(values));
  }

  static int[] ints(MemorySegment segment) {
    return segment.toArray(ValueLayout.JAVA_INT_UNALIGNED);
  }

  /** Returns zeros of which only the pages that are touched take memory. */
  static MemorySegment sparse(Arena arena, long bytes) {
    try (FileChannel file =
        FileChannel.open(Files.createTempFile("sparse", null), READ, WRITE, DELETE_ON_CLOSE)) {
      return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Opens a new file on all ranks, which closing deletes. */
  static File scratchFile() {
    long job = WORLD.bcastObject(ProcessHandle.current().pid(), 0);
    Path path = Path.of(System.getProperty("java.io.tmpdir"), "mpi4j-large-" + job);
    int mode = MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE;
    return new File(WORLD, path.toString(), mode);
  }

  static void refused(String words, Executable call) {
    String message = assertThrows(MPIException.class, call).getMessage();
    assertTrue(message.contains(words), message);
  }
}
