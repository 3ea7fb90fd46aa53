package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import mpi4j.junit.MpiTest;

class SumTest {
  @MpiTest(ranks = 3)
  void addsUpOnEveryRank() {
    assertEquals(6, Sum.ofRanks());
  }
}
