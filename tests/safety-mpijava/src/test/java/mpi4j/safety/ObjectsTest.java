package mpi4j.safety;

import static mpi4j.safety.Calls.WORLD;
import static mpi4j.safety.Checks.peer;
import static mpi4j.safety.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.function.Consumer;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi4j.junit.MpiTest;
import mpi4j.support.Job;
import org.junit.jupiter.api.Test;

/** Objects that cannot travel fail with the reason, and strand nobody. */
class ObjectsTest {
  private static Side objects(Object... objects) {
    return new Side(objects, objects.length, MPI.OBJECT);
  }

  /** Each collective, with what this rank gives. Rank 1 is the root where the root gives. */
  private static List<Consumer<Object>> collectives() {
    Op keep = Calls.operation(() -> {});
    Side two = new Side(new Object[2], 1, MPI.OBJECT);
    return List.of(
        own -> Calls.bcast(WORLD, objects(own), 1),
        own -> Calls.scatter(WORLD, new Side(new Object[] {own, own}, 1, MPI.OBJECT), two, 1),
        own -> Calls.gather(WORLD, objects(own), two, 0),
        own -> Calls.allgather(WORLD, objects(own), two),
        own -> Calls.alltoall(WORLD, new Side(new Object[] {own, own}, 1, MPI.OBJECT), two),
        own -> Calls.reduce(WORLD, new Object[] {own}, two, keep, 0),
        own -> Calls.allreduce(WORLD, new Object[] {own}, two, keep));
  }

  @MpiTest
  void objectsThatCannotBeSerializedAreRefusedBeforeAnythingIsSent() {
    Object[] plain = {"fine", new Object()};
    refused("NotSerializable", () -> WORLD.Send(plain, 0, 2, MPI.OBJECT, peer(), 0));
    refused("NotSerializable", () -> WORLD.Isend(plain, 0, 2, MPI.OBJECT, peer(), 0));
    refused("nested too deeply", () -> WORLD.Send(Awkward.nested(), 0, 1, MPI.OBJECT, peer(), 0));
    Checks.assertJobGoesOn();
  }

  @MpiTest
  void objectsThatCannotBeReadFailTheReceiveAndLeaveItsArray() {
    Object[] got = {"old", "old"};
    Side unreadable = objects("fine", new Awkward.Unreadable());
    refused("unreadable", () -> Calls.sendrecv(WORLD, unreadable, objects(got), peer(), 0));
    refused(
        "cannot hold",
        () -> Calls.sendrecv(WORLD, objects(1), objects((Object[]) new String[1]), peer(), 0));
    refused("3 objects", () -> Calls.sendrecv(WORLD, objects(1, 2, 3), objects(got), peer(), 0));
    assertArrayEquals(new Object[] {"old", "old"}, got);
    Checks.assertJobGoesOn();
  }

  @MpiTest(ranks = 1, timeoutSeconds = 20)
  void aHeaderWithAnUnknownFormatIsRefusedAndNoBodyIsAwaited() {
    byte[] bytes = new byte[256];
    int length = WORLD.Pack(new Object[] {"text"}, 0, 1, MPI.OBJECT, bytes, 0);
    // The last byte of the mark tells a message from a packed unit, and byte 16 is the format.
    bytes[7] = 'M';
    for (byte format = 2; format < 8; format++) {
      bytes[16] = format;
      WORLD.Send(bytes, 0, length, MPI.BYTE, 0, 0);
      refused("damaged", () -> WORLD.Recv(new Object[1], 0, 1, MPI.OBJECT, 0, 0));
    }
  }

  @MpiTest
  void objectsAndPrimitivesDoNotPassForEachOther() {
    for (int length : new int[] {1, 100, 100_000}) {
      Request send = WORLD.Isend(new int[length], 0, length, MPI.INT, peer(), 0);
      refused("primitives", () -> WORLD.Recv(new Object[1], 0, 1, MPI.OBJECT, peer(), 0));
      send.Wait();
      Request receive = WORLD.Irecv(new Object[1], 0, 1, MPI.OBJECT, peer(), 0);
      WORLD.Send(new int[length], 0, length, MPI.INT, peer(), 0);
      refused("primitives", receive::Wait);
    }
    for (int length : new int[] {100, 100_000}) {
      Side room = Side.ints(new int[length], length);
      refused("sent objects", () -> Calls.sendrecv(WORLD, objects("text"), room, peer(), 0));
      Object direct =
          Guarded.target(Guarded.Form.DIRECT, Guarded.Element.INT, 2 * length).argument();
      Side gaps = new Side(direct, 1, Calls.vector(length, 1, 2, MPI.INT));
      refused("sent objects", () -> Calls.sendrecv(WORLD, objects("text"), gaps, peer(), 0));
    }
    Checks.assertJobGoesOn();
  }

  @MpiTest
  void oneRanksFailureToSerializeFailsACollectiveOnAll() {
    boolean guilty = Calls.rank() == 1;
    for (Consumer<Object> collective : collectives()) {
      refused(
          guilty ? "NotSerializable" : "failed on rank 1",
          () -> collective.accept(guilty ? new Object() : "fine"));
    }
    Checks.assertJobGoesOn();
  }

  @MpiTest
  void aFailureToReadInACollectiveStrandsNobody() {
    for (Consumer<Object> collective : collectives()) {
      if (Calls.rank() == 0) {
        refused("unreadable", () -> collective.accept("fine"));
      } else {
        try {
          collective.accept(new Awkward.Unreadable());
        } catch (MPIException own) {
          // Whether this rank reads the object as well depends on the collective.
          assertTrue(
              own.getMessage().matches(".*(unreadable|failed on rank 0).*"), own::getMessage);
        }
      }
    }
    Checks.assertJobGoesOn();
  }

  @Test
  void objectsPastTheSizeLimitAreRefused() {
    Job job = Job.of(Oversized.class).ranks(2).jvmOptions("-Dmpi4j.maxObjectBytes=65536");
    assertEquals(List.of("went on", "went on"), job.run().assertSuccess().sortedLines());
  }

  static final class Oversized {
    public static void main(String[] args) {
      Calls.init();
      boolean guilty = Calls.rank() == 1;
      for (Object large : List.of(new byte[70_000], "x".repeat(70_000))) {
        refused(
            "maxObjectBytes", () -> WORLD.Send(new Object[] {large}, 0, 1, MPI.OBJECT, peer(), 0));
        for (Consumer<Object> collective : collectives()) {
          refused(
              guilty ? "maxObjectBytes" : "failed on rank 1",
              () -> collective.accept(guilty ? large : "fine"));
        }
      }
      Checks.assertJobGoesOn();
      System.out.println("went on");
      Calls.finish();
    }
  }
}
