package mpi4j.openmpi;

import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.next;
import static mpi4j.openmpi.Fixtures.previous;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.size;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Status;
import mpi4j.junit.MpiTest;
import mpi4j.typed.TypedComm;

/** Typed object messages. */
class ObjectTest {
  private record Task(int owner, List<String> words) implements Serializable {}

  private static Task task(int owner) {
    return new Task(owner, List.of("word".repeat(owner + 1)));
  }

  private static List<Task> tasks() {
    return IntStream.range(0, size()).mapToObj(ObjectTest::task).toList();
  }

  @MpiTest(ranks = 2)
  void typedCallsMeetThoseOfTheApi() {
    TypedComm typed = TypedComm.of(world());
    int[] sum = {5};
    if (rank() == 0) {
      typed.send(List.of("there"), 1, 0);
      assertEquals("back", typed.receive(String.class, 1, 0));
      sum[0] = typed.sum(2);
    } else {
      assertEquals(List.of("there"), world().recvObject(List.class, 0, 0));
      world().sendObject("back", 0, 0);
      world().allReduce(sum, 1, MPI.INT, MPI.SUM);
    }
    assertEquals(7, sum[0]);
  }

  @MpiTest(ranks = {1, 2})
  void objectsAndNullArriveInOrder() {
    world().sendObject(task(rank()), next(), 0);
    world().sendObject(null, next(), 0);
    world().sendObject(new double[][] {{1}, {2, 3}}, next(), 0);
    assertEquals(task(previous()), world().recvObject(Task.class, previous(), 0));
    assertNull(world().recvObject(Task.class, MPI.ANY_SOURCE, MPI.ANY_TAG));
    assertArrayEquals(
        new double[][] {{1}, {2, 3}}, world().recvObject(double[][].class, previous(), 0));
    assertNull(world().recvObject(Task.class, MPI.PROC_NULL, 0));
  }

  @MpiTest
  void aMatchedProbeTellsWhoSentALargeObject() {
    int[] large = filled(1 << 20, i -> i);
    if (rank() == 1) {
      world().sendObject(large, 0, 6);
    } else {
      Message message = new Message();
      Status status = message.mProbe(MPI.ANY_SOURCE, MPI.ANY_TAG, world());
      assertEquals(List.of(1, 6), List.of(status.getSource(), status.getTag()));
      assertArrayEquals(large, message.mRecvObject(int[].class));
      assertTrue(message.isNull());
    }
  }

  @MpiTest(ranks = 1)
  void aWrongClassOrAnUnserializableObjectIsAnError() {
    world().sendObject("text", 0, 0);
    assertFails(MPI.ERR_TYPE, () -> world().recvObject(int.class, 0, 0));
    MPIException failure = assertFails(MPI.ERR_TYPE, () -> world().recvObject(Integer.class, 0, 0));
    assertTrue(failure.getMessage().contains("String"), failure::toString);
    assertThrows(MPIException.class, () -> world().sendObject(new Object(), 0, 0));
    assertNull(world().iProbe(0, 0));
  }

  @MpiTest(ranks = {1, 3})
  void collectivesMoveObjectsOfAnySize() {
    int root = size() - 1;
    assertEquals(task(root), world().bcastObject(rank() == root ? task(root) : null, root));
    assertEquals(rank() == root ? tasks() : List.of(), world().gatherObjects(task(rank()), root));
    assertEquals(tasks(), world().allGatherObjects(task(rank())));
    assertEquals(task(rank()), world().scatterObjects(rank() == root ? tasks() : null, root));
  }

  @MpiTest
  void aRootWithTheWrongNumberOfObjectsFailsOnEveryRank() {
    assertFails(
        rank() == 0 ? MPI.ERR_COUNT : MPI.ERR_OTHER,
        () -> world().scatterObjects(List.of(1, 2, 3), 0));
    assertEquals(List.of(0, 1), world().allGatherObjects(rank()));
  }
}
