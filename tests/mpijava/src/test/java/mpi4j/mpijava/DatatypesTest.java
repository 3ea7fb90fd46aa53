package mpi4j.mpijava;

import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import java.util.List;
import mpi.Datatype;
import mpi.MPI;
import mpi.Status;
import mpi4j.junit.MpiTest;

/** Worked examples of datatypes. {@link TypeMapPropertyTest} covers their combinations. */
class DatatypesTest {
  private static void assertShape(Datatype type, int size, int lowerBound, int upperBound) {
    assertEquals(
        List.of(size, lowerBound, upperBound, upperBound - lowerBound),
        List.of(type.Size(), type.Lb(), type.Ub(), type.Extent()));
  }

  private static Datatype struct(int[] starts, Datatype... types) {
    return Datatype.Struct(ints(starts.length, i -> 1), starts, types);
  }

  /** Returns the indices that two items at offset 20 cover. */
  private static int[] indices(Datatype type) {
    int[] indices = new int[2 * type.Size()];
    WORLD.Sendrecv(ints(60, i -> i), 20, 2, type, 0, 0, indices, 0, indices.length, MPI.INT, 0, 0);
    return indices;
  }

  @MpiTest
  void aGatherTakesItemsThatReachBackFromTheirOrigin() {
    Datatype pairs = Datatype.Vector(2, 2, -3, MPI.INT);
    pairs.Commit();
    int items = 420;
    int[] places = {0, 1, -3, -2};
    int[] expected = new int[10 + 5 * items * size()];
    for (int i = 0; i < 4 * items * size() && rank() == 0; i++) {
      expected[10 + 5 * (i / 4) + places[i % 4]] = i + 1;
    }
    int[] own = ints(4 * items, i -> 4 * items * rank() + i + 1);
    int[] all = new int[expected.length];
    WORLD.Gather(own, 0, own.length, MPI.INT, all, 10, items, pairs, 0);
    assertArrayEquals(expected, all);
  }

  @MpiTest(ranks = 1)
  void sizesAndBoundsAreInElements() {
    for (Base base : Base.values()) {
      assertShape(base.type, 1, 0, 1);
    }
    assertShape(MPI.PACKED, 1, 0, 1);
    for (Datatype pair : List.of(MPI.SHORT2, MPI.INT2, MPI.LONG2, MPI.FLOAT2, MPI.DOUBLE2)) {
      assertShape(pair, 2, 0, 2);
    }
    assertShape(MPI.LB, 0, 0, 0);
    assertShape(MPI.UB, 0, 0, 0);
    assertRefused("null", () -> MPI.NULL.Size());
  }

  @MpiTest(ranks = 1)
  void stridesAreExtentsInThePlainFormsAndElementsInTheOthers() {
    int[] ones = {1, 1};
    int[] starts = {3, 0};
    assertArrayEquals(new int[] {20, 21, 22, 23}, indices(Datatype.Contiguous(1, MPI.INT2)));
    assertArrayEquals(
        new int[] {20, 21, 26, 27, 28, 29, 34, 35}, indices(Datatype.Vector(2, 1, 3, MPI.INT2)));
    assertArrayEquals(
        new int[] {20, 21, 23, 24, 25, 26, 28, 29}, indices(Datatype.Hvector(2, 1, 3, MPI.INT2)));
    assertArrayEquals(
        new int[] {26, 27, 20, 21, 34, 35, 28, 29},
        indices(Datatype.Indexed(ones, starts, MPI.INT2)));
    assertArrayEquals(
        new int[] {23, 24, 20, 21, 28, 29, 25, 26},
        indices(Datatype.Hindexed(ones, starts, MPI.INT2)));
    assertArrayEquals(
        new int[] {23, 20, 21, 27, 24, 25}, indices(struct(starts, MPI.INT, MPI.INT2)));
  }

  @MpiTest(ranks = 2)
  void aStrideOfMinusOneByteReversesAnArray() {
    Route.onEach(
        route -> {
          int length = 2000;
          byte[] array = new byte[length];
          Object buffer = route.buffer(array);
          Datatype reversed = Datatype.Vector(length, 1, -1, MPI.BYTE);
          Object sent = route.buffer(Base.BYTE.samples(rank(), length));
          WORLD.Sendrecv(
              sent, length - 1, 1, reversed, next(), 0, buffer, 0, length, MPI.BYTE, previous(), 0);
          assertSameData(
              Base.BYTE.array(length, i -> Base.BYTE.sample(previous(), length - 1 - i)),
              route.contents(buffer, array),
              "" + route);
        });
  }

  @MpiTest(ranks = 1)
  void itemsOfNegativeExtentLieBackwards() {
    Datatype backwards = struct(new int[] {-1, 5, 5, 7}, MPI.UB, MPI.LB, MPI.INT, MPI.INT);
    Datatype twice = Datatype.Hindexed(new int[] {2}, new int[] {0}, backwards);
    assertShape(backwards, 2, 5, -1);
    assertShape(twice, 4, -1, -1);
    Object sent = Route.DIRECT_BUFFER.buffer(ints(60, i -> i));
    int[] indices = new int[8];
    WORLD.Sendrecv(sent, 20, 2, twice, 0, 0, indices, 0, 8, MPI.INT, 0, 0);
    assertArrayEquals(new int[] {25, 27, 19, 21, 25, 27, 19, 21}, indices);
  }

  @MpiTest(ranks = 1)
  void markersAreStickyAndMayLieAnywhereInAnyOrder() {
    Datatype four = Datatype.Contiguous(4, MPI.INT);
    Datatype marked = struct(new int[] {3, 0, 94}, MPI.LB, four, MPI.UB);
    assertShape(marked, 4, 3, 94);
    assertShape(struct(new int[] {0, -50, 200}, marked, MPI.INT, MPI.INT), 6, 3, 94);
    assertShape(Datatype.Contiguous(2, marked), 8, 3, 185);
    assertShape(
        struct(new int[] {9, -3, 0, 2, -7}, MPI.UB, MPI.LB, four, MPI.UB, MPI.LB), 4, -7, 9);
    Datatype onlyMarkers = struct(new int[] {-1, 5}, MPI.LB, MPI.UB);
    assertShape(struct(new int[] {0, 1}, MPI.DOUBLE, onlyMarkers), 1, 0, 6);
  }

  @MpiTest(ranks = 1)
  void blocksOfLengthZeroAffectNeitherSizeNorBounds() {
    int[] lengths = {0, 2, 0};
    int[] starts = {-9, 1, 50};
    assertShape(Datatype.Indexed(lengths, starts, MPI.LONG), 2, 1, 3);
    assertShape(
        Datatype.Struct(lengths, starts, new Datatype[] {MPI.LB, MPI.CHAR, MPI.UB}), 2, 1, 3);
    assertShape(Datatype.Vector(3, 0, 7, MPI.BYTE), 0, 0, 0);
  }

  @MpiTest(ranks = 1)
  void aStructHasOneBaseTypeWhichItsDerivativesInherit() {
    assertRefused("cannot mix", () -> struct(new int[] {0, 1}, MPI.INT, MPI.FLOAT));
    assertRefused("cannot mix", () -> struct(new int[] {0, 1}, MPI.OBJECT, MPI.BYTE));
    Datatype derived = Datatype.Contiguous(2, struct(new int[] {0, 1}, MPI.LB, MPI.FLOAT));
    assertRefused("is of floats", () -> WORLD.Send(new int[9], 0, 1, derived, 0, 0));
  }

  @MpiTest(ranks = 2)
  void aStructOfNoBlocksTravelsWithAnyCountAndBuffer() {
    Datatype empty = struct(new int[0]);
    for (Object buffer : new Object[] {null, new int[1], new String[0]}) {
      Status status = WORLD.Sendrecv_replace(buffer, 0, 100, empty, next(), 0, previous(), 0);
      assertEquals(100, status.Get_count(empty));
      assertEquals(MPI.UNDEFINED, status.Get_elements(empty));
    }
  }

  @MpiTest(ranks = 1)
  @SuppressWarnings({"deprecation", "removal"})
  void aTypeOwnsItsArraysAndOutlivesCommitFreeAndFinalize() {
    int[] lengths = {1};
    int[] starts = {2};
    Datatype[] types = {MPI.INT};
    Datatype type = Datatype.Struct(lengths, starts, types);
    lengths[0] = starts[0] = 9;
    types[0] = MPI.LONG;
    for (int i = 0; i < 2; i++) {
      assertArrayEquals(new int[] {22, 23}, indices(type));
      type.Commit();
      type.free();
      type.finalize();
    }
  }
}
