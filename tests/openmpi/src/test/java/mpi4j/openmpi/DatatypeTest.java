package mpi4j.openmpi;

import static mpi.MPI.BYTE;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.INT;
import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.committed;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.next;
import static mpi4j.openmpi.Fixtures.previous;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import mpi.Datatype;
import mpi.MPI;
import mpi.Request;
import mpi.Status;
import mpi4j.junit.MpiTest;

/** Derived datatypes and their units. */
class DatatypeTest {
  /** Size, lower bound, extent, true lower bound and true extent. */
  private static int[] facts(Datatype type) {
    return ints(
        type.getSize(), type.getLb(), type.getExtent(), type.getTrueLb(), type.getTrueExtent());
  }

  /** Returns the indices of the ints that so many items take from an array, and frees the type. */
  private static int[] picks(Datatype type, int count) {
    try (type) {
      int[] got = new int[32];
      Status status =
          world()
              .sendRecv(
                  filled(32, i -> i),
                  count,
                  committed(type),
                  next(),
                  0,
                  got,
                  32,
                  INT,
                  previous(),
                  0);
      return Arrays.copyOf(got, status.getCount(INT));
    }
  }

  @MpiTest
  void constructorsTakeExtentsOrBytes() {
    assertArrayEquals(ints(0, 1, 2, 3), picks(Datatype.createContiguous(2, INT), 2));
    assertArrayEquals(ints(0, 1, 3, 4, 5, 6, 8, 9), picks(Datatype.createVector(2, 2, 3, INT), 2));
    assertArrayEquals(ints(0, 3), picks(Datatype.createHVector(2, 1, 12, INT), 1));
    assertArrayEquals(ints(4, 5, 1), picks(Datatype.createIndexed(ints(2, 1), ints(4, 1), INT), 1));
    assertArrayEquals(
        ints(4, 5, 1), picks(Datatype.createHIndexed(ints(2, 1), ints(16, 4), INT), 1));
    assertArrayEquals(
        ints(2, 5, 6),
        picks(Datatype.createStruct(ints(1, 2), ints(8, 20), new Datatype[] {INT, INT}), 1));
    assertArrayEquals(ints(0, 3, 6), picks(Datatype.createResized(INT, 0, 12), 3));
  }

  @MpiTest
  void aSubarrayIsABoxInEitherOrder() {
    int[] sizes = {3, 4};
    int[] box = {2, 2};
    int[] starts = {1, 2};
    assertArrayEquals(
        ints(6, 7, 10, 11, 18, 19, 22, 23),
        picks(Datatype.createSubarray(sizes, box, starts, MPI.ORDER_C, INT), 2));
    assertArrayEquals(
        ints(7, 8, 10, 11),
        picks(Datatype.createSubarray(sizes, box, starts, MPI.ORDER_FORTRAN, INT), 1));
    assertFails(MPI.ERR_ARG, () -> Datatype.createSubarray(sizes, box, starts, 9, INT));
    assertFails(MPI.ERR_ARG, () -> Datatype.createSubarray(sizes, sizes, starts, MPI.ORDER_C, INT));
  }

  @MpiTest(ranks = 1)
  void sizesAndBoundsAreInBaseElements() {
    assertArrayEquals(ints(1, 0, 1, 0, 1), facts(DOUBLE));
    assertArrayEquals(ints(2, 0, 2, 0, 2), facts(MPI.DOUBLE_COMPLEX));
    assertArrayEquals(ints(1, 1, 3, 0, 1), facts(Datatype.createResized(INT, 4, 12)));
    assertArrayEquals(
        ints(3, 1, 5, 1, 5), facts(Datatype.createIndexed(ints(2, 1), ints(4, 1), INT)));
    assertArrayEquals(
        ints(8, 0, 8, 0, 8), facts(Datatype.createStruct(ints(2), ints(0), new Datatype[] {INT})));
    assertArrayEquals(ints(8, 0, 8, 0, 8), facts(MPI.INT2));
    assertArrayEquals(ints(6, 0, 8, 0, 8), facts(MPI.SHORT_INT));
    assertArrayEquals(ints(8, 0, 8, 0, 8), facts(MPI.FLOAT_INT));
    assertArrayEquals(ints(12, 0, 16, 0, 12), facts(MPI.LONG_INT));
    assertArrayEquals(ints(12, 0, 16, 0, 12), facts(MPI.DOUBLE_INT));
  }

  @MpiTest(ranks = 1)
  void predefinedTypesHaveCsNames() {
    assertEquals(
        List.of(
            "MPI_UINT8_T", "MPI_UINT8_T", "MPI_UINT16_T", "MPI_INT32_T", "MPI_DOUBLE", "MPI_2INT"),
        Stream.of(BYTE, MPI.BOOLEAN, MPI.CHAR, INT, DOUBLE, MPI.INT2)
            .map(Datatype::getName)
            .toList());
    try (Datatype own = Datatype.createContiguous(2, INT)) {
      assertEquals("", own.getName());
      own.setName("pair");
      assertEquals("pair", own.getName());
    }
  }

  @MpiTest(ranks = 1)
  void aDuplicateIsCommittedHasTheAttributesAndOutlivesTheOriginal() {
    int key = Datatype.createKeyval();
    Datatype original = committed(Datatype.createVector(2, 1, 2, INT));
    original.setAttr(key, "kept");
    List<Datatype> copies = List.of(original.dup(), original.clone());
    original.deleteAttr(key);
    assertNull(original.getAttr(key));
    original.free();
    for (Datatype copy : copies) {
      assertEquals("kept", copy.getAttr(key));
      assertEquals(8, world().pack(new int[3], 1, copy, new byte[8], 0));
    }
    assertFails(MPI.ERR_KEYVAL, () -> world().getAttr(key));
    Datatype.freeKeyval(key);
    assertFails(MPI.ERR_KEYVAL, () -> INT.getAttr(key));
  }

  @MpiTest(ranks = 1)
  void freeMakesATypeNullAndSparesItsRequests() {
    Datatype ends = committed(Datatype.createVector(2, 1, 2, INT));
    int[] got = new int[3];
    Request request = world().iRecv(got, 1, ends, 0, 0);
    assertFalse(ends.isNull());
    ends.free();
    ends.free();
    assertTrue(ends.isNull() && MPI.DATATYPE_NULL.isNull());
    world().send(ints(4, 5), 2, INT, 0, 0);
    request.waitFor();
    assertArrayEquals(ints(4, 0, 5), got);
    assertFails(MPI.ERR_TYPE, ends::getSize);
    assertFails(MPI.ERR_TYPE, INT::free);
  }
}
