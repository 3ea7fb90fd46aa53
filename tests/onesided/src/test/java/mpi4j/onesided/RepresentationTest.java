package mpi4j.onesided;

import static mpi.MPI.BYTE;
import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.INT;
import static mpi.MPI.SHORT;
import static mpi4j.onesided.Checks.committed;
import static mpi4j.onesided.Checks.rank;
import static mpi4j.onesided.Checks.size;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.Request;
import mpi4j.junit.MpiTest;

/** The data representations of views. */
class RepresentationTest extends InCommonFolder {
  /** A datatype, with the byte and the size of each of its primitives in turn. */
  private record Layout(String name, Datatype type, int extent, int... primitives) {
    /** Returns where in memory each byte of so many items in external32 is. */
    int[] sources(int count) {
      IntStream.Builder all = IntStream.builder();
      for (int item = 0; item < count; item++) {
        for (int i = 0; i < primitives.length; i += 2) {
          for (int b = primitives[i + 1] - 1; b >= 0; b--) {
            all.add(item * extent + primitives[i] + b);
          }
        }
      }
      return all.build().toArray();
    }
  }

  private static List<Layout> layouts() {
    Datatype struct =
        Datatype.createStruct(
            new int[] {1, 2, 1}, new int[] {16, 2, 8}, new Datatype[] {BYTE, SHORT, DOUBLE});
    Datatype shifted = Datatype.createIndexed(new int[] {1}, new int[] {1}, INT);
    return List.of(
        new Layout("byte", BYTE, 1, 0, 1),
        new Layout("char", MPI.CHAR, 2, 0, 2),
        new Layout("float", MPI.FLOAT, 4, 0, 4),
        new Layout("long", MPI.LONG, 8, 0, 8),
        new Layout("float complex", MPI.FLOAT_COMPLEX, 8, 0, 4, 4, 4),
        new Layout("double complex", MPI.DOUBLE_COMPLEX, 16, 0, 8, 8, 8),
        new Layout("int pair", MPI.INT2, 8, 0, 4, 4, 4),
        new Layout("short pair", MPI.SHORT_INT, 8, 0, 2, 4, 4),
        new Layout("long pair", MPI.LONG_INT, 16, 0, 8, 8, 4),
        new Layout("double pair", MPI.DOUBLE_INT, 16, 0, 8, 8, 4),
        new Layout("shifted", committed(shifted), 4, 4, 4),
        new Layout("vector", committed(Datatype.createVector(2, 1, 2, INT)), 12, 0, 4, 8, 4),
        new Layout("struct", committed(struct), 16, 16, 1, 2, 2, 4, 2, 8, 8));
  }

  private static ByteBuffer buffer(byte[] bytes, boolean isDirect) {
    return isDirect
        ? MPI.newByteBuffer(bytes.length).put(0, bytes)
        : ByteBuffer.wrap(bytes.clone()).order(ByteOrder.nativeOrder());
  }

  private static byte[] array(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.capacity()];
    buffer.get(0, bytes);
    return bytes;
  }

  @MpiTest(ranks = {1, 2})
  void external32IsBigEndianForEveryDatatypeAndCall() throws IOException {
    int turn = 0;
    try (File file = open()) {
      for (Layout layout : layouts()) {
        for (FileForm form : FileForm.values()) {
          // Each form, and each layout, meets every combination of the three.
          int bits = turn++ % 9;
          check(file, layout, form, (bits & 1) == 0, (bits & 2) == 0, (bits & 4) == 0 ? 3 : 2000);
        }
      }
    }
  }

  /**
   * All ranks write the same items, one after the other. With gaps, every other five bytes count.
   */
  private void check(
      File file, Layout layout, FileForm form, boolean isDirect, boolean hasGaps, int count)
      throws IOException {
    String what = layout.name + " by " + form + ", direct " + isDirect + ", gaps " + hasGaps;
    byte[] memory = new byte[count * layout.extent + 4];
    new Random(count).nextBytes(memory);
    int[] sources = layout.sources(count);
    long offset = (long) rank() * sources.length;
    Datatype five = committed(Datatype.createResized(Datatype.createContiguous(5, BYTE), 0, 10));

    file.setSize(0);
    file.setView(0, BYTE, hasGaps ? five : BYTE, "external32");
    ByteBuffer from = buffer(memory, isDirect);
    assertEquals(count, form.write(file, offset, from, count, layout.type).getCount(layout.type));
    assertArrayEquals(memory, array(from), what);
    file.sync();
    byte[] written = bytes();
    for (int i = 0; i < size() * sources.length; i++) {
      if (written[hasGaps ? i / 5 * 10 + i % 5 : i] != memory[sources[i % sources.length]]) {
        throw new AssertionError(what + ": byte " + i + " is wrong");
      }
    }

    byte[] expected = new byte[memory.length];
    Arrays.fill(expected, (byte) 7);
    ByteBuffer into = buffer(expected, isDirect);
    Arrays.stream(sources).forEach(at -> expected[at] = memory[at]);
    file.seekShared(0, MPI.SEEK_SET);
    assertEquals(count, form.read(file, offset, into, count, layout.type).getCount(layout.type));
    assertArrayEquals(expected, array(into), what);
  }

  private static Datatype box(int width, int start) {
    int[] sizes = {101, width};
    int[] starts = {0, start};
    return committed(
        Datatype.createSubarray(sizes, new int[] {101, 33}, starts, MPI.ORDER_C, DOUBLE));
  }

  @MpiTest
  void blocksWithoutTheirHalosMakeABigEndianMatrix() throws IOException {
    double[] block =
        IntStream.range(0, 101 * 35)
            .mapToDouble(i -> i % 35 % 34 == 0 ? -1 : i / 35 * 66 + 33 * rank() + i % 35 - 1)
            .toArray();
    double[] back = new double[block.length];
    Arrays.fill(back, -1);
    try (File file = open()) {
      file.setView(0, DOUBLE, box(66, 33 * rank()), "external32");
      file.write(block, 1, box(35, 1));
      file.sync();
      // A start must not wait for the other ranks.
      if (rank() == 1) {
        COMM_WORLD.recv(new int[1], 1, INT, 0, 0);
      }
      Request read = file.iReadAtAll(0, back, 1, box(35, 1));
      if (rank() == 0) {
        COMM_WORLD.send(new int[1], 1, INT, 1, 0);
      }
      assertEquals(101 * 33, read.waitStatus().getCount(DOUBLE));
    }
    assertArrayEquals(block, back);
    double[] matrix = new double[101 * 66];
    ByteBuffer.wrap(bytes()).asDoubleBuffer().get(matrix);
    assertArrayEquals(IntStream.range(0, matrix.length).asDoubleStream().toArray(), matrix);
  }

  @MpiTest(ranks = 1)
  void aReadThatMeetsTheEndConvertsWhatIsThere() {
    Datatype everyOther = committed(Datatype.createVector(2, 1, 2, INT));
    try (File file = open()) {
      file.setView(0, INT, INT, "external32");
      file.write(new int[] {1, 2, 3}, 3, INT);
      for (FileForm form : FileForm.values()) {
        int[] into = {-1, -1, -1, -1, -1, -1};
        file.seekShared(0, MPI.SEEK_SET);
        assertEquals(3, form.read(file, 0, into, 2, everyOther).getCount(INT), form.name());
        assertArrayEquals(new int[] {1, -1, 2, 3, -1, -1}, into, form.name());
      }
    }
  }

  @MpiTest(ranks = 1)
  void pairsKeepTheirPaddingInAFiletype() throws IOException {
    ByteBuffer pairs = MPI.newByteBuffer(32).putDouble(0, 1.5).putInt(8, 2);
    pairs.putDouble(16, 3.5).putInt(24, 4);
    Datatype two = committed(Datatype.createContiguous(2, MPI.DOUBLE_INT));
    for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.nativeOrder())) {
      for (Datatype type : List.of(MPI.DOUBLE_INT, two)) {
        ByteBuffer back = MPI.newByteBuffer(32);
        try (File file = open()) {
          file.setSize(0);
          String representation = order == ByteOrder.BIG_ENDIAN ? "external32" : "native";
          file.setView(0, MPI.DOUBLE_INT, type, representation);
          file.write(pairs, type == two ? 1 : 2, type);
          file.readAt(0, back, type == two ? 1 : 2, type);
        }
        assertEquals(pairs, back);
        ByteBuffer got = ByteBuffer.wrap(bytes()).order(order);
        assertEquals(
            List.of(28, 1.5, 2, 3.5, 4),
            List.of(
                got.limit(), got.getDouble(0), got.getInt(8), got.getDouble(16), got.getInt(24)));
      }
    }
  }

  @MpiTest(ranks = 1)
  void internalIsNativeAndNamesMayHaveAnyCase() throws IOException {
    try (File file = open()) {
      List<String> names = List.of("internal", "Native", "External32", "native");
      for (int i = 0; i < names.size(); i++) {
        file.setView(2L * i, SHORT, SHORT, names.get(i));
        file.write(new short[] {0x0102}, 1, SHORT);
        assertEquals(names.get(i), file.getView().getDataRep());
      }
    }
    assertArrayEquals(new byte[] {2, 1, 2, 1, 1, 2, 2, 1}, bytes());
  }
}
