package mpi4j.mpijava;

import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import java.util.Collections;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Request;
import mpi4j.junit.MpiTest;
import mpi4j.support.Job;
import org.junit.jupiter.api.Test;

/** Reductions and scans of objects go over a tree, whose messages the program never sees. */
class ObjectReductionsTest {
  private static int calls;

  private static Op op(BinaryOperator<Object> function) {
    return UserOperationsTest.<Object[]>op(
        false,
        (in, inOut, offset, count) -> {
          calls++;
          inOut[offset] = function.apply(in[offset], inOut[offset]);
        });
  }

  private static String joined(int ranks, int repeats) {
    return IntStream.range(0, ranks)
        .mapToObj(rank -> (rank + ",").repeat(repeats))
        .collect(Collectors.joining());
  }

  @MpiTest(ranks = {1, 3, 4})
  void operandsStayInRankOrderAndNoRankCombinesThemAll() {
    Intracomm reversed = WORLD.Split(0, -rank());
    Object[] stray = new Object[1];
    Request wildcard = reversed.Irecv(stray, 0, 1, MPI.OBJECT, MPI.ANY_SOURCE, MPI.ANY_TAG);
    int rank = reversed.Rank();
    int levels = Integer.SIZE - Integer.numberOfLeadingZeros(size() - 1);
    Op join = op((left, right) -> "" + left + right);
    for (int repeats : new int[] {1, 100_000}) {
      Object[] own = {(rank + ",").repeat(repeats)};
      for (int root = 0; root < size(); root += repeats) {
        Object[] result = new Object[1];
        calls = 0;
        reversed.Reduce(own, 0, result, 0, 1, MPI.OBJECT, join, root);
        assertEquals(rank == root ? joined(size(), repeats) : null, result[0]);
        assertTrue(calls <= levels, calls + " calls");
      }
      Object[] result = new Object[1];
      reversed.Allreduce(own, 0, result, 0, 1, MPI.OBJECT, join);
      assertEquals(joined(size(), repeats), result[0]);
      calls = 0;
      reversed.Scan(own, 0, result, 0, 1, MPI.OBJECT, join);
      assertEquals(joined(rank + 1, repeats), result[0]);
      assertTrue(calls <= levels, calls + " calls");
    }
    reversed.Send(new Object[] {"own"}, 0, 1, MPI.OBJECT, rank, 0);
    wildcard.Wait();
    assertEquals("own", stray[0]);
    reversed.Free();
  }

  @MpiTest(ranks = 4)
  void aFailureInsideTheTreeThrowsOnAllRanks() {
    Object[] own = {"own"};
    Object[] result = {"kept"};
    // Rank 2 combines for a reduction to rank 0, and rank 1 for a scan. Both then pass a value on.
    for (int guilty : new int[] {2, 1}) {
      Op throwing = op((left, right) -> rank() == guilty ? (String) (Object) 1 : left);
      Op unsendable = op((left, right) -> rank() == guilty ? new Object() : left);
      for (Op op : List.of(throwing, unsendable)) {
        RuntimeException failure =
            assertThrows(
                RuntimeException.class,
                guilty == 2
                    ? () -> WORLD.Reduce(own, 0, result, 0, 1, MPI.OBJECT, op, 0)
                    : () -> WORLD.Scan(own, 0, result, 0, 1, MPI.OBJECT, op));
        String cause = op == throwing ? "ClassCastException" : "NotSerializableException";
        String words = rank() == guilty ? cause : "failed on rank " + guilty;
        assertTrue(failure.toString().contains(words), failure::toString);
        assertEquals("kept", result[0]);
      }
    }
    WORLD.Allreduce(own, 0, result, 0, 1, MPI.OBJECT, op((left, right) -> "" + left + right));
    assertEquals("own".repeat(size()), result[0]);
  }

  @MpiTest(ranks = 2)
  void threadsReduceAtOnceOnTheirOwnCommunicators() throws Exception {
    Intracomm[] comms = {(Intracomm) WORLD.clone(), (Intracomm) WORLD.clone()};
    Op join = op((left, right) -> "" + left + right);
    onThreads(
        comms.length,
        thread -> {
          for (int round = 0; round < 10; round++) {
            Object[] value = {thread + ":" + rank()};
            comms[thread].Allreduce(value, 0, value, 0, 1, MPI.OBJECT, join);
            assertEquals(thread + ":0" + thread + ":1", value[0]);
          }
        });
    comms[0].Free();
    comms[1].Free();
  }

  @Test
  void theTreeWorksWithoutTheHiddenCommunicator() {
    assertAllFinish(Job.of(Reducing.class).environment("MPI4J_MIXED_JOB", "1"), 6);
  }

  @Test
  void theTreePassesTheChecks() {
    assertAllFinish(Job.of(Reducing.class).jvmOptions("-Dmpi4j.check=true"), 4);
  }

  private static void assertAllFinish(Job job, int ranks) {
    Job.Result result = job.ranks(ranks).timeoutSeconds(120).run().assertSuccess();
    assertEquals(Collections.nCopies(ranks, "done"), result.sortedLines());
    assertFalse(result.stderr().contains("mpi4j:"), result::toString);
  }

  static final class Reducing {
    public static void main(String[] args) {
      MPI.Init(args);
      ObjectReductionsTest tests = new ObjectReductionsTest();
      tests.operandsStayInRankOrderAndNoRankCombinesThemAll();
      tests.aFailureInsideTheTreeThrowsOnAllRanks();
      MPI.Finalize();
      System.out.println("done");
    }
  }
}
