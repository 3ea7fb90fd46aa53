package mpi4j.openmpi;

import static mpi.MPI.INT;
import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.committed;
import static mpi4j.openmpi.Fixtures.contents;
import static mpi4j.openmpi.Fixtures.direct;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.Win;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.io.TempDir;

/** Typed buffers in Java's default byte order, and slices that reach back. */
class ViewsTest {
  private static IntBuffer bigEndian(int... values) {
    return ByteBuffer.allocateDirect(4 * values.length).asIntBuffer().put(0, values);
  }

  private static void toSelf(
      Object from, int count, Datatype type, Object to, int room, Datatype as) {
    MPI.COMM_SELF.sendRecv(from, count, type, 0, 0, to, room, as, 0, 0);
  }

  @MpiTest(ranks = 2)
  void valuesAreReducedInAnyByteOrder() {
    for (int length : ints(1, 5000)) {
      IntBuffer sums = bigEndian(filled(length, i -> 200 + i));
      world().allReduce(sums, length, INT, MPI.SUM);
      world().iAllReduce(sums, length, INT, MPI.SUM).waitFor();
      assertArrayEquals(filled(length, i -> 800 + 4 * i), contents(sums));
    }
    DoubleBuffer real = ByteBuffer.allocateDirect(8).asDoubleBuffer().put(0, 1.1);
    world().allReduce(real, 1, MPI.DOUBLE, MPI.SUM);
    assertEquals(2.2, real.get(0));
    CharBuffer letter = ByteBuffer.allocateDirect(2).asCharBuffer().put(0, (char) 200);
    world().allReduce(letter, 1, MPI.CHAR, MPI.SUM);
    assertEquals(400, letter.get(0));
  }

  @MpiTest(ranks = 1)
  void underATypeOfBytesItActsAsAnArrayOfItsValues() {
    byte[][] got = new byte[2][6];
    toSelf(ints(0x01020304, 0x05060708), 6, MPI.BYTE, got[0], 6, MPI.BYTE);
    toSelf(bigEndian(0x01020304, 0x05060708), 6, MPI.BYTE, got[1], 6, MPI.BYTE);
    assertArrayEquals(got[0], got[1]);
    IntBuffer back = bigEndian(0, -1);
    toSelf(got[0], 6, MPI.BYTE, back, 6, MPI.BYTE);
    assertArrayEquals(ints(0x01020304, 0xffff0708), contents(back));
  }

  @MpiTest(ranks = 1)
  void aByteBufferAndAFileKeepRawMemory(@TempDir Path folder) throws IOException {
    int[] got = new int[1];
    toSelf(ByteBuffer.allocateDirect(4).putInt(0, 1), 1, INT, got, 1, INT);
    assertEquals(1 << 24, got[0]);
    Path path = folder.resolve("raw");
    try (File file = new File(MPI.COMM_SELF, path.toString(), MPI.MODE_CREATE | MPI.MODE_RDWR)) {
      file.writeAt(0, bigEndian(1), 1, INT);
      IntBuffer read = bigEndian(0);
      file.iReadAt(0, read, 1, INT).waitFor();
      assertEquals(1, read.get(0));
    }
    assertArrayEquals(new byte[] {0, 0, 0, 1}, Files.readAllBytes(path));
  }

  @MpiTest(ranks = 2)
  void aWindowRefusesTheOtherByteOrder() {
    assertFails(MPI.ERR_BUFFER, () -> new Win(bigEndian(0), 1, 1, MPI.INFO_NULL, world()));
    try (Win window = new Win(direct(0), 1, 1, MPI.INFO_NULL, world())) {
      window.fence(0);
      assertFails(MPI.ERR_BUFFER, () -> window.put(bigEndian(1), 1, INT, 0, 0, 1, INT));
      window.fence(0);
    }
  }

  @MpiTest(ranks = 1)
  void aViewReachesBackOnlyByWholeElements() {
    IntBuffer view = ByteBuffer.allocateDirect(9).position(1).asIntBuffer();
    try (Datatype before = committed(Datatype.createIndexed(ints(1), ints(-1), MPI.BYTE))) {
      assertFails(MPI.ERR_BUFFER, () -> toSelf(new byte[1], 1, MPI.BYTE, view, 1, before));
    }
  }

  @MpiTest(ranks = 1)
  void aSliceReachesBackToTheStartOfItsStorageAndNoFurther() {
    int[] values = filled(8, i -> i);
    try (Datatype reversed = committed(Datatype.createVector(3, 1, -1, INT))) {
      for (IntBuffer whole : List.of(IntBuffer.wrap(values), direct(values), bigEndian(values))) {
        int[] got = new int[3];
        toSelf(MPI.slice(MPI.slice(whole, 1), 1), 1, reversed, got, 3, INT);
        assertArrayEquals(ints(2, 1, 0), got);
        toSelf(ints(-5, -4, -3), 3, INT, MPI.slice(whole, 5), 1, reversed);
        assertArrayEquals(ints(0, 1, 2, -3, -4, -5, 6, 7), contents(whole.clear()));
        assertFails(MPI.ERR_BUFFER, () -> toSelf(MPI.slice(whole, 1), 1, reversed, got, 3, INT));
      }
    }
  }
}
