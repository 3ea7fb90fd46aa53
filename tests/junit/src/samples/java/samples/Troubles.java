package samples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.IOException;
import java.util.stream.Stream;
import mpi.MPI;
import mpi4j.internal.Pinning;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way to go wrong, followed by tests that must not notice. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class Troubles {
  private static final int LARGE = 1 << 20;

  @BeforeEach
  void findsNothing() {
    Talk.assertQuietWorld();
    MPI.COMM_WORLD.Barrier();
  }

  @AfterEach
  void waitsForAll() {
    Talk.sum(1);
  }

  @AfterAll
  static void cleansUp() {
    System.out.println("troubles cleaned up");
  }

  @Order(1)
  @MpiTest(timeoutSeconds = 600)
  void strands() {
    assertEquals(0, Talk.rank(), "the rank");
    MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, 1, 0);
  }

  @Order(2)
  @MpiTest(timeoutSeconds = 2)
  void deadlocks() {
    assertTrue(Pinning.isSafe());
    if (Talk.rank() == 0) {
      waitsInPinnedReceive();
    } else {
      waitsInBarrier();
    }
  }

  private static void waitsInPinnedReceive() {
    MPI.COMM_WORLD.Recv(new int[LARGE], 0, LARGE, MPI.INT, 1, 0);
  }

  private static void waitsInBarrier() {
    MPI.COMM_WORLD.Barrier();
  }

  @Order(3)
  @MpiTest
  void crashes() {
    if (Talk.rank() == 1) {
      System.err.println("my last words");
      Runtime.getRuntime().halt(7);
    }
  }

  @Order(4)
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @MpiTest
  void throwsAfterSending(boolean throwing) {
    if (throwing) {
      MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, 1 - Talk.rank(), 0);
      throw new IllegalStateException("thrown by " + Talk.rank(), new IOException("the cause"));
    }
  }

  @Order(5)
  @MpiTest(timeoutSeconds = 20)
  void leavesThreadInReceive() {
    Thread thread =
        new Thread(
            () -> MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG));
    thread.start();
    while (Stream.of(thread.getStackTrace())
        .noneMatch(it -> it.getClassName().equals("mpi4j.internal.Dispatch"))) {
      Thread.yield();
    }
  }

  @Order(6)
  @MpiTest(timeoutSeconds = 20)
  void comesLast() {
    assertEquals(2, Talk.sum(1));
  }

  @MpiTest(ranks = {})
  void hasNoRanks() {
    fail();
  }
}
