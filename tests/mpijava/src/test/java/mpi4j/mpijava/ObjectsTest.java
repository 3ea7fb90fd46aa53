package mpi4j.mpijava;

import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Status;
import mpi4j.junit.MpiTest;

/** What is peculiar to {@code MPI.OBJECT}. The tests of each form of call use objects too. */
class ObjectsTest {
  record Letter(int sender, int number, byte[] body) implements Serializable {
    /** Lengths vary from none to more than a library sends without its receiver. */
    static Letter of(int sender, int number) {
      return new Letter(sender, number, new byte[number % 4 == 0 ? 150_000 : number % 4 * 900]);
    }
  }

  /** Stands for a class that the receiver lacks. */
  static final class Unknown implements Serializable {
    private static final long serialVersionUID = 1L;

    private void readObject(ObjectInputStream in) throws ClassNotFoundException {
      throw new ClassNotFoundException("elsewhere.Part");
    }
  }

  enum Colour {
    RED
  }

  private static <T> T[] shift(Object[] objects, T[] target) {
    WORLD.Sendrecv(
        objects,
        0,
        objects.length,
        MPI.OBJECT,
        next(),
        0,
        target,
        0,
        target.length,
        MPI.OBJECT,
        previous(),
        0);
    return target;
  }

  @MpiTest(ranks = {1, 2})
  void aReceiveReplacesSlotsWithNewObjectsThatShareWhatTheOriginalsShared() {
    List<Object> shared = new ArrayList<>(List.of(rank()));
    List<Object> old = new ArrayList<>();
    Object[] got =
        shift(
            new Object[] {shared, null, List.of(shared), Colour.RED, int.class},
            new Object[] {old, old, old, old, old, old});
    assertEquals(List.of(previous()), got[0]);
    assertNotSame(shared, got[0]);
    assertNull(got[1]);
    assertSame(got[0], ((List<?>) got[2]).get(0));
    assertEquals(List.of(Colour.RED, int.class), List.of(got[3], got[4]));
    assertSame(old, got[5]);
    assertEquals(List.of(), old);
  }

  @MpiTest(ranks = 2)
  void rowsOfEveryKindTravelAsObjects() {
    for (List<Base> bases : List.of(List.copyOf(Base.NUMBERS), List.of(Base.values()))) {
      List<Object> rows = new ArrayList<>();
      bases.forEach(base -> IntStream.of(0, 1, 13).forEach(n -> rows.add(base.samples(0, n))));
      rows.add(null);
      rows.add(rows.get(2));
      Object[] got = shift(rows.toArray(), new Object[rows.size()]);
      assertArrayEquals(rows.toArray(), got);
      assertSame(got[2], got[got.length - 1]);
    }
    double[][][] cube = {{{1, 2}, {3}}, {{Double.NaN, -0.0}}};
    assertArrayEquals(cube, shift(cube, new double[2][5][5]));
  }

  @MpiTest(ranks = 2)
  void aProbeCountsTheObjectsOfAnyMessage() {
    for (int count : new int[] {0, 1, 2, 3, 31, 32, 33, 255, 256, 1000, 65_535, 65_536, 100_001}) {
      Object[] sent = new Object[count];
      Arrays.setAll(sent, i -> i % 1000 == 0 ? "x".repeat(count % 37) : null);
      Request send = WORLD.Isend(sent, 0, count, MPI.OBJECT, next(), 0);
      Status status = poll(() -> WORLD.Iprobe(MPI.ANY_SOURCE, MPI.ANY_TAG));
      Object[] got = new Object[status.Get_count(MPI.OBJECT)];
      assertEquals(count, WORLD.Recv(got, 0, got.length, MPI.OBJECT, status.source, 0).count);
      assertArrayEquals(sent, got);
      send.Wait();
    }
  }

  @MpiTest(ranks = 2)
  void objectsAreSerializedWhenTheSendStarts() {
    StringBuilder[] text = {new StringBuilder("before")};
    Request send = WORLD.Issend(text, 0, 1, MPI.OBJECT, next(), 0);
    text[0].append(" and after");
    WORLD.Barrier();
    poll(WORLD.Irecv(text, 0, 1, MPI.OBJECT, previous(), 0)::Test);
    assertEquals("before", text[0].toString());
    send.Wait();
  }

  @MpiTest(ranks = {1, 2})
  void modestSendsReturnBeforeTheirReceiveIsPosted() {
    int[][] rows = {dataOf(rank(), 20_000)};
    WORLD.Send(rows, 0, 1, MPI.OBJECT, next(), 0);
    WORLD.Recv(rows, 0, 1, MPI.OBJECT, previous(), 0);
    assertArrayEquals(dataOf(previous(), 20_000), rows[0]);
  }

  @MpiTest(ranks = {2, 4})
  void wildcardsProbesAndPendingReceivesKeepEachSendersOrder() {
    int letters = 12;
    for (int i = 0; i < letters; i++) {
      WORLD.Isend(new Letter[] {Letter.of(rank(), i)}, 0, 1, MPI.OBJECT, 0, i % 3);
    }
    if (rank() == 0) {
      Letter[] got = new Letter[letters * size()];
      Request[] pending = new Request[got.length];
      Status[] statuses = new Status[got.length];
      for (int i = 0; i < got.length; i++) {
        if (i % 4 < 2) {
          pending[i] = WORLD.Irecv(got, i, 1, MPI.OBJECT, MPI.ANY_SOURCE, MPI.ANY_TAG);
        } else if (i % 4 == 2) {
          statuses[i] = WORLD.Recv(got, i, 1, MPI.OBJECT, MPI.ANY_SOURCE, MPI.ANY_TAG);
        } else {
          statuses[i] = WORLD.Probe(MPI.ANY_SOURCE, MPI.ANY_TAG);
          WORLD.Recv(got, i, 1, MPI.OBJECT, statuses[i].source, statuses[i].tag);
        }
      }
      for (int i = got.length - 1; i >= 0; i--) {
        statuses[i] = pending[i] == null ? statuses[i] : pending[i].Wait();
      }
      int[] seen = new int[size()];
      for (int i = 0; i < got.length; i++) {
        assertEquals(statuses[i].source, got[i].sender());
        assertEquals(seen[got[i].sender()]++, got[i].number());
        assertEquals(got[i].number() % 3, statuses[i].tag);
      }
    }
    WORLD.Barrier();
  }

  @MpiTest(ranks = 2)
  void threadsThatShareATagGetEveryMessageOnceWholeAndInOrder() throws Exception {
    int threads = 3;
    int letters = 16;
    AtomicInteger left = new AtomicInteger(threads * letters);
    List<Integer> all = Collections.synchronizedList(new ArrayList<>());
    onThreads(
        2 * threads,
        thread -> {
          for (int i = 0; thread < threads && i < letters; i++) {
            WORLD.Send(new Letter[] {Letter.of(thread, i)}, 0, 1, MPI.OBJECT, next(), 0);
          }
          int[] latest = ints(threads, sender -> -1);
          Letter[] got = new Letter[1];
          while (thread >= threads && left.getAndDecrement() > 0) {
            if (thread == threads) {
              WORLD.Irecv(got, 0, 1, MPI.OBJECT, MPI.ANY_SOURCE, MPI.ANY_TAG).Wait();
            } else {
              WORLD.Recv(got, 0, 1, MPI.OBJECT, MPI.ANY_SOURCE, MPI.ANY_TAG);
            }
            assertTrue(got[0].number() > latest[got[0].sender()]);
            assertArrayEquals(Letter.of(0, got[0].number()).body(), got[0].body());
            latest[got[0].sender()] = got[0].number();
            all.add(got[0].sender() * letters + got[0].number());
          }
        });
    assertEquals(
        IntStream.range(0, threads * letters).boxed().toList(), all.stream().sorted().toList());
  }

  @MpiTest(ranks = 2)
  void theReceiveCountIsAnUpperLimit() {
    String[] slots = {"a", "b", "c"};
    WORLD.Send(new String[] {"x", "y", "z"}, 0, 3, MPI.OBJECT, next(), 0);
    assertRefused("holds 3 objects", () -> WORLD.Recv(slots, 0, 2, MPI.OBJECT, previous(), 0));
    assertArrayEquals(new String[] {"x", "b", "c"}, shift(new String[] {"x"}, slots));
  }

  @MpiTest(ranks = 2)
  void failuresCarryTheirCauseAndLeaveTheArray() {
    MPIException unsent =
        assertRefused(
            "Send: ", () -> WORLD.Send(new Object[] {new Object()}, 0, 1, MPI.OBJECT, next(), 0));
    assertInstanceOf(NotSerializableException.class, unsent.getCause());

    Object[] slots = {"kept", "kept"};
    MPIException unknown =
        assertRefused("elsewhere.Part", () -> shift(new Object[] {"a", new Unknown()}, slots));
    assertInstanceOf(ClassNotFoundException.class, unknown.getCause());

    String[] strings = {"kept", "kept"};
    Request receive = WORLD.Irecv(strings, 0, 2, MPI.OBJECT, previous(), 0);
    WORLD.Send(new Object[] {"a", 7}, 0, 2, MPI.OBJECT, next(), 0);
    assertInstanceOf(ArrayStoreException.class, assertRefused("Integer", receive::Wait).getCause());
    assertArrayEquals(new String[] {"kept", "kept"}, strings);
    assertArrayEquals(strings, slots);
  }

  @MpiTest(ranks = 1)
  void objectsAndPrimitivesDoNotPassForEachOther() {
    assertRefused(
        "holds primitives",
        () ->
            WORLD.Sendrecv(new int[9], 0, 9, MPI.INT, 0, 0, new Object[9], 0, 9, MPI.OBJECT, 0, 0));
    assertRefused(
        "sent objects",
        () ->
            WORLD.Sendrecv(
                new Object[1], 0, 1, MPI.OBJECT, 0, 0, new int[99], 0, 99, MPI.INT, 0, 0));
  }

  @MpiTest(ranks = 1)
  void errorsFollowTheHandlerOfTheirOwnCommunicator() {
    Comm lenient = (Comm) WORLD.clone();
    WORLD.Errhandler_set(MPI.ERRORS_ARE_FATAL);
    try {
      Object[] bad = {new Object()};
      assertRefused("serialize", () -> lenient.Send(bad, 0, 1, MPI.OBJECT, 0, 0));
      assertRefused("offset", () -> lenient.Recv(bad, -1, 1, MPI.OBJECT, 0, 0));
      lenient.Send(new Object[2], 0, 2, MPI.OBJECT, 0, 0);
      assertRefused("holds 2", () -> lenient.Recv(bad, 0, 1, MPI.OBJECT, 0, 0));
    } finally {
      WORLD.Errhandler_set(MPI.ERRORS_RETURN);
      lenient.Free();
    }
  }

  @MpiTest(ranks = 1)
  void classesAreResolvedByTheApplicationsLoader() throws IOException {
    URL[] classes = {getClass().getProtectionDomain().getCodeSource().getLocation()};
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    try (URLClassLoader application = new URLClassLoader(classes, null)) {
      thread.setContextClassLoader(application);
      Object got = shift(new Object[] {Letter.of(0, 1)}, new Object[1])[0];
      assertSame(application, got.getClass().getClassLoader());
      assertEquals(1, shift(new Object[] {Letter.of(0, 1)}, new Letter[1])[0].number());
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  @MpiTest(ranks = {1, 3})
  void aBroadcastLeavesTheRootsOwnObjects() {
    int[] row = dataOf(rank(), LARGE);
    int[][] rows = {row};
    WORLD.Bcast(rows, 0, 1, MPI.OBJECT, last());
    assertEquals(rank() == last(), rows[0] == row);
    assertArrayEquals(dataOf(last(), LARGE), rows[0]);
  }

  @MpiTest(ranks = {2, 3})
  void whenOneRankCannotSerializeACollectiveFailsOnAll() {
    Object[] objects = new Object[size()];
    objects[0] = rank() == 1 ? new Object() : "fine";
    Object[] got = new Object[size()];
    String words = rank() == 1 ? "NotSerializableException" : "failed on rank 1";
    assertRefused(words, () -> WORLD.Bcast(objects, 0, 1, MPI.OBJECT, 1));
    assertRefused(words, () -> WORLD.Gather(objects, 0, 1, MPI.OBJECT, got, 0, 1, MPI.OBJECT, 0));
    assertRefused(words, () -> WORLD.Scatter(objects, 0, 1, MPI.OBJECT, got, 0, 1, MPI.OBJECT, 1));
    assertRefused(words, () -> WORLD.Alltoall(objects, 0, 1, MPI.OBJECT, got, 0, 1, MPI.OBJECT));
    WORLD.Allgather(new Integer[] {rank()}, 0, 1, MPI.OBJECT, got, 0, 1, MPI.OBJECT);
    assertArrayEquals(IntStream.range(0, size()).boxed().toArray(), got);
  }
}
