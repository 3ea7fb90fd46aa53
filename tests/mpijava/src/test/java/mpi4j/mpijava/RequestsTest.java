package mpi4j.mpijava;

import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi4j.junit.MpiTest;

/** The Wait and Test forms, Cancel and Free. A rank sends to itself, and so sets the pace. */
class RequestsTest {
  private final int[] values = new int[4];

  private Request receive(int tag) {
    return WORLD.Irecv(values, tag, 1, MPI.INT, MPI.ANY_SOURCE, tag);
  }

  /** Returns once the receive of a tag has the value {@code 10 + tag}. */
  private static void satisfy(int tag) {
    WORLD.Ssend(new int[] {10 + tag}, 0, 1, MPI.INT, rank(), tag);
  }

  private static void assertEmpty(Status status) {
    assertEquals(
        List.of(MPI.ANY_SOURCE, MPI.ANY_TAG, MPI.UNDEFINED, 0, 0),
        List.of(status.source, status.tag, status.index, status.count, status.Get_count(MPI.INT)));
  }

  private static List<Integer> indices(Status[] statuses) {
    return Arrays.stream(statuses).map(status -> status.index).toList();
  }

  @MpiTest(ranks = 1)
  void withNoActiveRequestEveryFormAnswersAtOnce() {
    Request done = receive(0);
    satisfy(0);
    done.Wait();
    Prequest unstarted = WORLD.Recv_init(values, 0, 1, MPI.INT, 0, 0);
    for (Request request : List.of(done, unstarted, MPI.REQUEST_NULL)) {
      assertTrue(request.Is_null());
      assertEmpty(request.Wait());
      assertEmpty(request.Test());
    }
    for (Request[] none : new Request[][] {{}, {null, done, unstarted, MPI.REQUEST_NULL}}) {
      assertEmpty(Request.Waitany(none));
      assertNull(Request.Testany(none));
      assertArrayEquals(new Status[none.length], Request.Waitall(none));
      assertArrayEquals(new Status[none.length], Request.Testall(none));
      assertNull(Request.Waitsome(none));
      assertArrayEquals(new Status[0], Request.Testsome(none));
    }
    assertEmpty(new Status());
    assertEmpty(MPI.EMPTY_STATUS);
  }

  @MpiTest(ranks = 1)
  void withNothingReadyEveryTestSaysSo() {
    Request[] requests = {null, receive(1)};
    assertNull(WORLD.Iprobe(MPI.ANY_SOURCE, MPI.ANY_TAG));
    assertNull(requests[1].Test());
    assertNull(Request.Testany(requests));
    assertNull(Request.Testall(requests));
    assertArrayEquals(new Status[0], Request.Testsome(requests));
    satisfy(1);
    assertEquals(1, poll(requests[1]::Test).tag);
    assertEquals(11, values[1]);
  }

  @MpiTest(ranks = 1)
  void aFailedTestallChangesNoRequestAndResultsAreParallelToTheArgument() {
    Request[] requests = {receive(0), null, MPI.REQUEST_NULL, receive(3)};
    Request[] same = requests.clone();
    satisfy(0);
    assertNull(Request.Testall(requests));
    assertFalse(requests[0].Is_null());
    satisfy(3);
    Status[] statuses = poll(() -> Request.Testall(requests));
    assertEquals(
        Arrays.asList(0, null, null, 3),
        Arrays.stream(statuses).map(status -> status == null ? null : status.tag).toList());
    assertEquals(MPI.UNDEFINED, statuses[3].index);
    assertArrayEquals(new int[] {10, 0, 0, 13}, values);
    assertArrayEquals(same, requests);
    assertTrue(requests[0].Is_null() && requests[3].Is_null());
  }

  @MpiTest(ranks = {1, 2})
  void theAnyFormsCompleteOneRequestAndTellItsIndex() {
    Request[] requests = {null, receive(1), receive(2), receive(3)};
    satisfy(3);
    Status status = Request.Waitany(requests);
    assertEquals(List.of(3, 3, rank()), List.of(status.index, status.tag, status.source));
    satisfy(1);
    satisfy(2);
    int first = poll(() -> Request.Testany(requests)).index;
    assertTrue(requests[first].Is_null());
    assertFalse(requests[3 - first].Is_null());
    assertEquals(3 - first, Request.Waitany(requests).index);
    assertArrayEquals(new int[] {0, 11, 12, 13}, values);
  }

  @MpiTest(ranks = 1)
  void theSomeFormsReturnOneStatusForEachCompletedRequest() {
    Request[] requests = {receive(0), receive(1), receive(2), receive(3)};
    satisfy(3);
    satisfy(1);
    assertEquals(List.of(1, 3), indices(Request.Waitsome(requests)));
    satisfy(0);
    assertEquals(List.of(0), indices(Request.Testsome(requests)));
    satisfy(2);
    assertEquals(List.of(2), indices(Request.Waitsome(requests)));
    assertArrayEquals(new int[] {10, 11, 12, 13}, values);
  }

  @MpiTest(ranks = {2, 4})
  void aMasterHearsOfEveryWorkerOnceInTheOrderOfItsMessages() {
    int rounds = 20;
    if (rank() > 0) {
      for (int round = 0; round < rounds; round++) {
        WORLD.Send(new int[] {round}, 0, 1, MPI.INT, 0, rank());
      }
      assertEquals(0, WORLD.Recv(values, 0, 1, MPI.INT, 0, 0).source);
      return;
    }
    Request[] requests = new Request[size()];
    Arrays.setAll(requests, worker -> worker == 0 ? null : receive(worker));
    int[] heard = new int[size()];
    for (Status status; (status = Request.Waitany(requests)).index != MPI.UNDEFINED; ) {
      assertEquals(status.index, status.source);
      assertEquals(heard[status.index]++, values[status.index]);
      requests[status.index] = heard[status.index] < rounds ? receive(status.index) : null;
    }
    assertArrayEquals(ints(size(), worker -> worker == 0 ? 0 : rounds), heard);
    for (int worker = 1; worker < size(); worker++) {
      WORLD.Send(values, 0, 1, MPI.INT, worker, 0);
    }
  }

  @MpiTest(ranks = 1)
  void aCancelledReceiveLeavesItsBufferAndTheNextMessage() {
    for (Base base : List.of(Base.INT, Base.OBJECT)) {
      Object array = base.guards(1);
      Prequest receive = WORLD.Recv_init(array, 0, 1, base.type, 0, 0);
      receive.Start();
      receive.Cancel();
      assertTrue(receive.Wait().Test_cancelled());
      assertSameData(base.guards(1), array, "cancelled");

      receive.Start();
      WORLD.Ssend(base.samples(0, 1), 0, 1, base.type, 0, 0);
      receive.Cancel();
      assertFalse(receive.Wait().Test_cancelled());
      assertSameData(base.samples(0, 1), array, "cancelled too late");
    }
  }

  @MpiTest(ranks = {1, 2})
  @SuppressWarnings({"deprecation", "removal"})
  void freedRequestsAreNullAndTheirTransfersGoOn() {
    int[] array = new int[LARGE];
    Request receive = WORLD.Irecv(array, 0, LARGE, MPI.INT, previous(), 0);
    Request send = WORLD.Issend(dataOf(rank(), 100), 0, 100, MPI.INT, next(), 0);
    for (Request request : List.of(receive, send, send)) {
      request.Free();
      request.finalize();
      assertTrue(request.Is_null());
      assertEmpty(request.Wait());
    }
    WORLD.Sendrecv(null, 0, 0, MPI.INT, next(), 0, null, 0, 0, MPI.INT, previous(), 0);
    assertArrayEquals(dataOf(previous(), 100), Arrays.copyOf(array, 100));
  }

  @MpiTest(ranks = 1)
  void startingAnActiveRequestIsRefused() {
    Prequest receive = WORLD.Recv_init(values, 2, 1, MPI.INT, 0, 2);
    receive.Start();
    assertRefused("still active", receive::Start);
    satisfy(2);
    assertEquals(2, receive.Wait().tag);
  }

  @MpiTest(ranks = 2)
  void thousandsOfRequestsCompleteInTheOrderOfTheirPosting() {
    int[] array = new int[2000];
    List<Request> requests = new ArrayList<>();
    for (int i = 0; i < array.length; i++) {
      requests.add(WORLD.Irecv(array, i, 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG));
    }
    int[] reused = new int[1];
    for (reused[0] = 0; reused[0] < array.length; reused[0]++) {
      WORLD.Isend(reused, 0, 1, MPI.INT, next(), reused[0]);
    }
    Status[] statuses = Request.Waitall(requests.toArray(new Request[0]));
    assertArrayEquals(ints(array.length, i -> i), array);
    assertArrayEquals(array, ints(array.length, i -> statuses[i].tag));
  }

  @MpiTest(ranks = 2)
  void theMemoryOfSendsThatNobodyWaitsForComesBack() throws IOException {
    byte[] mebibyte = new byte[1 << 20];
    long before = residentMebibytes();
    for (int round = 0; round < 150; round++) {
      WORLD.Isend(mebibyte, 0, mebibyte.length, MPI.BYTE, next(), 0);
      WORLD.Isend(new Object[] {mebibyte}, 0, 1, MPI.OBJECT, next(), 1);
      WORLD.Recv(mebibyte, 0, mebibyte.length, MPI.BYTE, previous(), 0);
      // Refusing the objects keeps the heap from growing.
      assertRefused("holds 1", () -> WORLD.Recv(null, 0, 0, MPI.OBJECT, previous(), 1));
    }
    WORLD.Barrier();
    long growth = residentMebibytes() - before;
    assertTrue(growth < 100, "grew by " + growth + " MiB after sending 300");
  }

  private static long residentMebibytes() throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1")) >> 10;
  }
}
