package samples;

import static org.junit.jupiter.api.Assertions.assertEquals;

import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Each test passes only if all ranks run it at the same time. */
@TestMethodOrder(MethodOrderer.Random.class)
class Shuffled {
  @MpiTest
  void one() {
    assertEquals(2, Talk.sum(1));
  }

  @MpiTest
  void ten() {
    assertEquals(20, Talk.sum(10));
  }

  @MpiTest
  void hundred() {
    assertEquals(200, Talk.sum(100));
  }

  @Test
  void ordinary() {
    System.out.println("an ordinary test");
  }
}
