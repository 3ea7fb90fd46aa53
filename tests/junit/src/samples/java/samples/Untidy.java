package samples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import mpi.MPI;
import mpi.Request;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** Tests that pass and leave things behind. Each first checks that none before it has. */
class Untidy {
  private static final int LARGE = 1 << 18;
  private static final int[] LATE = new int[1];
  private static Request standing;

  private final int other = 1 - Talk.rank();

  @BeforeAll
  static void postsReceiveForTheWholeClass() {
    standing = MPI.COMM_WORLD.Irecv(LATE, 0, 1, MPI.INT, 1 - Talk.rank(), 99);
    System.out.println("untidy ranks start");
  }

  @BeforeEach
  void findsNothing() {
    assertSame(MPI.ERRORS_RETURN, MPI.Errorhandler_get());
    Talk.assertQuietWorld();
    MPI.COMM_WORLD.Barrier();
  }

  @AfterAll
  static void completesThatReceive() {
    Talk.assertQuietWorld();
    MPI.COMM_WORLD.Send(new int[] {42}, 0, 1, MPI.INT, 1 - Talk.rank(), 99);
    standing.Wait();
    assertEquals(42, LATE[0]);
  }

  @MpiTest(timeoutSeconds = 20)
  void leavesMessages() {
    for (int i = 0; i < 2000; i++) {
      MPI.COMM_WORLD.Isend(new int[] {i}, 0, 1, MPI.INT, other, 0);
    }
    MPI.COMM_WORLD.Isend(new int[LARGE], 0, LARGE, MPI.INT, other, 1);
    MPI.COMM_WORLD.Isend(new Object[] {"text"}, 0, 1, MPI.OBJECT, other, 2);
    MPI.COMM_SELF.Isend(new int[1], 0, 1, MPI.INT, 0, 3);
  }

  @MpiTest(timeoutSeconds = 20)
  void leavesReceive() {
    MPI.COMM_WORLD.Irecv(new int[1], 0, 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
  }

  @MpiTest(timeoutSeconds = 20)
  void leavesErrorsFatal() {
    MPI.Errorhandler_set(MPI.ERRORS_ARE_FATAL);
  }

  @MpiTest(timeoutSeconds = 20)
  void leavesThreadInterrupted() {
    Thread.currentThread().interrupt();
  }

  @MpiTest(timeoutSeconds = 20)
  void endsBeforeItsBufferedSendHasGone() {
    if (Talk.rank() == 0) {
      MPI.COMM_WORLD.Bsend(new int[LARGE], 0, LARGE, MPI.INT, 1, 0);
    } else {
      assertEquals(
          LARGE, MPI.COMM_WORLD.Recv(new int[LARGE], 0, LARGE, MPI.INT, 0, 0).Get_count(MPI.INT));
    }
  }
}
