package mpi4j.openmpi;

import static mpi.MPI.INT;
import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.direct;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.next;
import static mpi4j.openmpi.Fixtures.previous;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.IntBuffer;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi4j.junit.MpiTest;

/** Completing requests. A rank sends to itself, so that the test decides what has finished. */
class RequestTest {
  private final int[][] got = new int[3][1];

  /** Slot i waits for tag i, except that slot 1 is inactive. */
  private Request[] posted() {
    return new Request[] {
      world().iRecv(got[0], 1, INT, 0, 0), MPI.REQUEST_NULL, world().iRecv(got[2], 1, INT, 0, 2)
    };
  }

  /** Sends, and returns once the receive has finished, without completing it. */
  private static void deliver(Request[] requests, int tag) {
    world().send(ints(10 + tag), 1, INT, 0, tag);
    while (requests[tag].getStatus() == null) {
      Thread.onSpinWait();
    }
  }

  private static int[] indices(Status[] statuses) {
    return Stream.of(statuses).mapToInt(Status::getIndex).toArray();
  }

  private static int[] tags(Status[] statuses) {
    return Stream.of(statuses).mapToInt(Status::getTag).toArray();
  }

  @MpiTest(ranks = 1)
  void completionMakesARequestNull() {
    Request[] requests = posted();
    assertFalse(requests[0].test());
    assertNull(requests[0].testStatus());
    assertNull(requests[0].getStatus());
    deliver(requests, 0);
    assertFalse(requests[0].isNull());
    assertTrue(requests[0].test());
    assertTrue(requests[0].isNull());
    requests[0].free();
    deliver(requests, 2);
    assertEquals(2, requests[2].testStatus().getTag());
    assertArrayEquals(new int[][] {{10}, {0}, {12}}, got);
  }

  @MpiTest(ranks = 1)
  void inactiveRequestsGiveEmptyAnswers() {
    for (Request[] none : new Request[][] {{}, {MPI.REQUEST_NULL, null}}) {
      assertEquals(MPI.UNDEFINED, Request.waitAny(none));
      assertEquals(MPI.UNDEFINED, Request.testAny(none));
      assertEquals(MPI.UNDEFINED, Request.waitAnyStatus(none).getIndex());
      assertEquals(MPI.UNDEFINED, Request.testAnyStatus(none).getIndex());
      assertNull(Request.waitSome(none));
      assertNull(Request.testSome(none));
      assertNull(Request.waitSomeStatus(none));
      assertNull(Request.testSomeStatus(none));
      assertTrue(Request.testAll(none));
      assertArrayEquals(filled(none.length, i -> MPI.ANY_TAG), tags(Request.testAllStatus(none)));
    }
    Request none = MPI.REQUEST_NULL;
    for (Status empty : List.of(none.waitStatus(), none.testStatus(), none.getStatus())) {
      assertEquals(
          List.of(MPI.ANY_SOURCE, MPI.ANY_TAG, 0),
          List.of(empty.getSource(), empty.getTag(), empty.getCount(INT)));
    }
  }

  @MpiTest(ranks = 1)
  void anyCompletesOneRequest() {
    Request[] requests = posted();
    assertEquals(MPI.UNDEFINED, Request.testAny(requests));
    assertNull(Request.testAnyStatus(requests));
    deliver(requests, 2);
    assertEquals(2, Request.waitAny(requests));
    deliver(requests, 0);
    assertEquals(0, Request.testAny(requests));

    requests = posted();
    deliver(requests, 2);
    assertEquals(2, Request.testAnyStatus(requests).getIndex());
    assertTrue(requests[2].isNull());
    deliver(requests, 0);
    assertEquals(0, Request.waitAnyStatus(requests).getTag());
  }

  @MpiTest(ranks = 1)
  void someCompletesWhatHasFinished() {
    Request[] requests = posted();
    assertEquals(0, Request.testSome(requests).length);
    assertEquals(0, Request.testSomeStatus(requests).length);
    deliver(requests, 2);
    assertArrayEquals(ints(2), Request.waitSome(requests));
    deliver(requests, 0);
    assertArrayEquals(ints(0), Request.testSome(requests));

    for (Function<Request[], Status[]> some :
        List.<Function<Request[], Status[]>>of(Request::waitSomeStatus, Request::testSomeStatus)) {
      requests = posted();
      deliver(requests, 2);
      deliver(requests, 0);
      assertArrayEquals(ints(0, 2), indices(some.apply(requests)));
    }
  }

  @MpiTest(ranks = 1)
  void allCompletesEverythingOrNothing() {
    Request[] requests = posted();
    deliver(requests, 2);
    assertFalse(Request.testAll(requests));
    assertNull(Request.testAllStatus(requests));
    assertFalse(requests[2].isNull());
    deliver(requests, 0);
    Status[] statuses = Request.waitAllStatus(requests);
    assertArrayEquals(ints(0, MPI.ANY_TAG, 2), tags(statuses));
    assertArrayEquals(ints(0, 0, 0), indices(statuses));
    assertTrue(Stream.of(requests).allMatch(Request::isNull));
  }

  @MpiTest(ranks = 1)
  void aCancelledReceiveSaysSo() {
    Request request = world().iRecv(direct(0), 1, INT, 0, 9);
    request.cancel();
    assertTrue(request.waitStatus().isCancelled());
  }

  @MpiTest
  void persistentRequestsUseTheirBuffersAnewAndStayUntilFreed() {
    int[] out = new int[1];
    int[] array = new int[1];
    IntBuffer buffer = direct(0);
    Prequest send = world().sendInit(out, 1, INT, next(), 0);
    Prequest[] all = {
      world().recvInit(array, 1, INT, previous(), 0),
      world().recvInit(buffer, 1, INT, previous(), 1),
      world().sendInit(out, 1, INT, next(), 1)
    };
    for (int round = 0; round < 3; round++) {
      out[0] = 10 * round + rank();
      Prequest.startAll(all);
      send.start();
      send.waitFor();
      Request.waitAll(all);
      assertEquals(10 * round + previous(), array[0]);
      assertEquals(array[0], buffer.get(0));
      assertFalse(send.isNull());
    }
    send.free();
    assertTrue(send.isNull());
    assertFails(MPI.ERR_REQUEST, send::start);
    Stream.of(all).forEach(Request::close);
  }

  @MpiTest(ranks = 1)
  void aFailedWaitCompletesAllAndReportsEachFailure() {
    int[] good = new int[2];
    Request[] requests = {
      world().iRecv(good, 2, INT, 0, 0),
      world().iRecv(direct(0), 1, INT, 0, 1),
      world().iRecv(new int[1], 1, INT, 0, 2)
    };
    for (int tag = 0; tag < 3; tag++) {
      world().send(ints(4, 5), 2, INT, 0, tag);
    }
    MPIException failure = assertFails(MPI.ERR_TRUNCATE, () -> Request.waitAll(requests));
    assertTrue(failure.getMessage().contains("tag 1"), failure::toString);
    assertTrue(failure.getSuppressed()[0].getMessage().contains("tag 2"));
    assertTrue(Stream.of(requests).allMatch(Request::isNull));
    assertArrayEquals(ints(4, 5), good);
  }
}
