package typed;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi4j.junit.MpiTest;
import mpi4j.typed.Pending;
import mpi4j.typed.Received;

/** Values from point to point. */
class MessagesTest extends Base {
  @MpiTest(ranks = {1, 2, 3, 4})
  void valuesArriveByTag() {
    world.send(Particle.number(rank), next, 1);
    world.send(rank, next, 2);
    world.send(list(3, Particle::number), next, 3);

    assertEquals(list(3, Particle::number), world.receiveList(Particle.class, previous, 3));
    world.send(List.of(rank), next, 4);
    assertEquals(List.of(previous), world.receiveList(int.class, previous, 4));
    assertEquals(previous, world.receive(int.class, previous, 2));
    assertEquals(Particle.number(previous), world.receive(Particle.class, previous, 1));
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void theApisWildcardsTellTheSenderAndTheTag() {
    world.send("from " + rank, 0, 10 + rank);

    Set<Received<String>> got = new HashSet<>();
    for (int i = 0; rank == 0 && i < size; i++) {
      got.add(world.receiveWithStatus(String.class, MPI.ANY_SOURCE, MPI.ANY_TAG));
    }

    int senders = rank == 0 ? size : 0;
    assertEquals(
        Set.copyOf(list(senders, from -> new Received<>("from " + from, from, 10 + from))), got);
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void longValuesGoRoundARingInOneExchange() {
    int[] got = world.sendReceive(numbersOf(rank), next, int[].class, previous, 0);

    assertArrayEquals(numbersOf(previous), got);
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void aValueOfAnySizeTravelsWithoutBlocking() {
    Pending<int[]> receive = world.iReceive(int[].class, MPI.ANY_SOURCE, 7);
    int[] own = numbersOf(rank);
    Pending<Void> send = world.iSend(own, next, 7);
    own[0] = -1;

    assertArrayEquals(numbersOf(previous), receive.await());
    assertNull(send.await());
    assertEquals(new Received<>(receive.await(), previous, 7), receive.awaitWithStatus());
    assertTrue(receive.test());
  }

  @MpiTest(ranks = 1)
  void pendingReceivesAreTestedAwaitedInAnyOrderAndCancelled() {
    List<Pending<String>> all = list(3, tag -> world.iReceive(String.class, 0, tag));
    assertFalse(all.get(1).test());
    world.send("b", 0, 1);

    assertSame(all.get(1), Pending.awaitAny(all));
    assertFalse(all.get(1).cancel());
    assertTrue(all.get(2).cancel());
    assertThrows(CancellationException.class, all.get(2)::await);
    world.send("a", 0, 0);
    assertEquals(List.of("a", "b"), Pending.awaitAll(all.subList(0, 2)));
    assertNull(Pending.awaitAny(all));
  }

  @MpiTest(ranks = 1)
  void nothingComesFromTheNullRank() {
    world.send("lost", MPI.PROC_NULL, 0);

    assertEquals(
        new Received<>(null, MPI.PROC_NULL, MPI.ANY_TAG),
        world.receiveWithStatus(String.class, MPI.PROC_NULL, 0));
    assertNull(world.sendReceive("lost", MPI.PROC_NULL, String.class, MPI.PROC_NULL, 0));
    assertNull(world.iReceive(String.class, MPI.PROC_NULL, 0).await());
  }

  @MpiTest(ranks = 1)
  void wrongArgumentsAreRefusedInTheCallsName() {
    assertFails(() -> world.send(1, 1, 0), "send: dest 1 is outside");
    assertFails(() -> world.send(1, MPI.ANY_SOURCE, 0), "send: ");
    assertFails(() -> world.iSend(new Object(), 0, 0), "iSend: ", "NotSerializable");
    assertFails(() -> world.receive(null, 0, 0), "receive: type is null");
    assertFails(() -> world.iReceive(String.class, 1, 0), "iReceive: source 1 is outside");
  }

  @MpiTest(ranks = 1)
  void aValueOfAnotherTypeIsRefused() {
    world.send(Particle.number(1), 0, 0);
    world.send(List.of(Particle.number(1)), 0, 0);
    world.send("text", 0, 0);

    assertFails(() -> world.receive(Vector.class, 0, 0), "receive: ", "Vector", "Particle");
    assertFails(() -> world.receiveList(Vector.class, 0, 0), "a Particle, which is no Vector");
    Pending<Vector> receive = world.iReceive(Vector.class, 0, 0);
    assertSame(assertFails(receive::await, "String"), assertFails(receive::await));
  }

  private static int[] numbersOf(int rank) {
    return IntStream.range(rank, 50_000 + 2 * rank).toArray();
  }
}
