package mpi4j.safety;

import static mpi4j.safety.Calls.WORLD;
import static mpi4j.safety.Checks.peer;
import static mpi4j.safety.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import mpi.MPI;
import mpi.MPIException;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.AfterEach;

/** This API's calls for single objects fail as those of the mpiJava API do. */
class ObjectsTest {
  @AfterEach
  void theJobGoesOn() {
    Checks.assertJobGoesOn();
  }

  @MpiTest
  void anObjectThatCannotTravelFailsWithTheReason() {
    refused("NotSerializable", () -> WORLD.sendObject(new Object(), peer(), 0));
    refused("nested too deeply", () -> WORLD.sendObject(Awkward.nested(), peer(), 0));
    WORLD.sendObject(new Awkward.Unreadable(), peer(), 0);
    refused("unreadable", () -> WORLD.recvObject(Object.class, peer(), 0));
  }

  /** The text in front moves the depth at which the stream outgrows its buffer. */
  @MpiTest
  void nestingTooDeeplyNeverCrashesWhereverTheStackEnds() {
    Object chain = Awkward.nested();
    for (int length = 0; length < 33_000; length += 97) {
      Object[] object = {"x".repeat(length), chain};
      refused("nested too deeply", () -> WORLD.sendObject(object, peer(), 0));
    }
  }

  @MpiTest
  void runawayRecursionThroughObjectCallsEndsInAnException() {
    for (int kibibytes = 200; kibibytes < 224; kibibytes += 4) {
      FutureTask<Void> task = new FutureTask<>(ObjectsTest::recurse, null);
      new Thread(null, task, "recursion", kibibytes << 10).start();
      Throwable cause = assertThrows(ExecutionException.class, task::get).getCause();
      assertTrue(
          cause instanceof StackOverflowError || cause instanceof MPIException, cause::toString);
    }
  }

  private static void recurse() {
    MPI.COMM_SELF.bcastObject("text", 0);
    recurse();
  }

  @MpiTest
  void objectsAndPrimitivesDoNotPassForEachOther() {
    WORLD.send(new int[9], 9, MPI.INT, peer(), 0);
    refused("primitives", () -> WORLD.recvObject(String.class, peer(), 0));
    WORLD.sendObject("text", peer(), 0);
    refused("sent objects", () -> WORLD.recv(new int[100], 100, MPI.INT, peer(), 0));
  }

  @MpiTest
  void oneRanksFailureToSerializeFailsACollectiveOnAll() {
    Object own = Calls.rank() == 1 ? new Object() : "fine";
    String cause = Calls.rank() == 1 ? "NotSerializable" : "failed on rank 1";
    refused(cause, () -> WORLD.bcastObject(own, 1));
    refused(cause, () -> WORLD.scatterObjects(List.of(own, own), 1));
    refused(cause, () -> WORLD.gatherObjects(own, 0));
    refused(cause, () -> WORLD.allGatherObjects(own));
  }
}
