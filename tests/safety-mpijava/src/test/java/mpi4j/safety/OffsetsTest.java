package mpi4j.safety;

import static mpi4j.safety.Side.ints;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import mpi.Datatype;
import mpi.MPI;
import mpi4j.junit.MpiTest;

/** Offsets, which only this API has. */
class OffsetsTest {
  @MpiTest
  void offsetsThatAreNegativeOverflowOrPassTheEndAreRefused() {
    for (int offset : new int[] {-1, Integer.MIN_VALUE}) {
      MistakesTest.refusedEverywhere("offset", ints(new At(new int[8], offset), 1));
    }
    for (int offset : new int[] {9, 1 << 30, Integer.MAX_VALUE}) {
      MistakesTest.refusedEverywhere("room for 0 ints", ints(new At(new int[8], offset), 1));
    }
    MistakesTest.refusedAsSource("room for 1 ints", ints(new At(new int[8], 7), 2));
    Checks.assertJobGoesOn();
  }

  @MpiTest
  void aTypeMayReachBackFromItsOffsetAsFarAsTheArraysStart() {
    Datatype backwards = Calls.vector(3, 1, -1, MPI.INT);
    int[] data = {1, 2, 3};
    int[] got = new int[3];
    MistakesTest.refusedAsSource("reach back", new Side(new At(data, 1), 1, backwards));
    Calls.sendrecv(
        Calls.WORLD, new Side(new At(data, 2), 1, backwards), ints(got, 3), Checks.peer(), 0);
    assertArrayEquals(new int[] {3, 2, 1}, got);
  }
}
