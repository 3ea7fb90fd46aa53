package mpi4j.mpijava;

import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import java.util.List;
import mpi.Datatype;
import mpi.MPI;
import mpi4j.junit.MpiTest;

/** Pack, Unpack and Pack_size. */
class PackTest {
  @MpiTest(ranks = {1, 2})
  void everyTypeAndObjectsShareOnePackedMessage() {
    byte[] packed = new byte[1000];
    int position = 0;
    for (int round = 0; round < 2; round++) {
      for (Base base : Base.values()) {
        position = WORLD.Pack(base.samples(rank(), 4), 1, 3, base.type, packed, position);
      }
    }
    byte[] arrived = new byte[packed.length];
    WORLD.Bsend(packed, 0, position, MPI.PACKED, next(), 0);
    int length = WORLD.Recv(arrived, 0, 1000, MPI.PACKED, previous(), 0).Get_count(MPI.PACKED);
    position = 0;
    for (int round = 0; round < 2; round++) {
      for (Base base : Base.values()) {
        Object array = base.guards(4);
        position = WORLD.Unpack(arrived, position, array, 1, 3, base.type);
        assertSameData(
            base.array(4, i -> base.sample(i < 1 ? -1 : previous(), i)), array, "" + base);
      }
    }
    assertEquals(length, position);
  }

  @MpiTest(ranks = 1)
  void positionsAndSizesAreBytesOfDataWithoutGaps() {
    Datatype column = Datatype.Vector(3, 1, 4, MPI.INT);
    byte[] packed = new byte[17];
    assertEquals(12, WORLD.Pack_size(1, column));
    assertEquals(48, WORLD.Pack_size(3, MPI.DOUBLE2));
    assertEquals(17, WORLD.Pack(ints(10, i -> i), 1, 1, column, packed, 5));
    int[] row = new int[3];
    assertEquals(17, WORLD.Unpack(packed, 5, row, 0, 3, MPI.INT));
    assertArrayEquals(new int[] {1, 5, 9}, row);

    WORLD.Sendrecv(
        packed, 5, 12, MPI.PACKED, 0, 0, row, 0, 1, Datatype.Vector(3, 1, 1, MPI.INT), 0, 0);
    assertArrayEquals(new int[] {1, 5, 9}, row);
  }

  @MpiTest(ranks = 1)
  void overflowThrowsAndWritesNothing() {
    byte[] packed = new byte[11];
    assertRefused("11 bytes", () -> WORLD.Pack(new int[] {1, 2, 3}, 0, 3, MPI.INT, packed, 0));
    assertRefused("11 bytes", () -> WORLD.Pack(new String[] {"a"}, 0, 1, MPI.OBJECT, packed, 0));
    assertRefused("11 bytes", () -> WORLD.Unpack(packed, 4, new int[2], 0, 2, MPI.INT));
    assertArrayEquals(new byte[11], packed);
  }

  @MpiTest(ranks = 1)
  void packedObjectsAreUnpackedWithTheSameCount() {
    byte[] packed = new byte[500];
    Object[] objects = {List.of(1), null, new int[] {2}};
    int end = WORLD.Pack(objects, 0, 3, MPI.OBJECT, packed, 7);
    for (int count : new int[] {2, 4}) {
      assertRefused(
          "unpack 3, not " + count,
          () -> WORLD.Unpack(packed, 7, new Object[4], 0, count, MPI.OBJECT));
    }
    assertRefused("no objects", () -> WORLD.Unpack(packed, 8, new Object[3], 0, 3, MPI.OBJECT));
    Object[] unpacked = new Object[3];
    assertEquals(end, WORLD.Unpack(packed, 7, unpacked, 0, 3, MPI.OBJECT));
    assertArrayEquals(objects, unpacked);
  }

  @MpiTest(ranks = 1)
  void thePackSizeOfObjectsIsNominal() {
    int size = WORLD.Pack_size(2, MPI.OBJECT);
    assertTrue(size > 0 && size < 1000, "size " + size);
  }
}
