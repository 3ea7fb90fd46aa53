package diagnosis;

import static diagnosis.Outcome.CORRECT;
import static diagnosis.Outcome.DEADLOCK;
import static diagnosis.Outcome.DISAGREEMENT;
import static diagnosis.Outcome.REFUSED;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import mpi.MPIException;
import mpi4j.typed.Pending;
import mpi4j.typed.TypedComm;

/** Programs with typed calls, which are the same in both APIs. Reports name them as they do. */
final class TypedCalls extends Api {
  private static final TypedComm TYPED = TypedComm.of(() -> world.engineHandle());

  @Program(
      is = DEADLOCK,
      quick = true,
      says = {
        "rank 0 receive(from 1, tag 7, COMM_WORLD) {A}",
        "rank 1 exchange(COMM_WORLD) {B} waiting for rank 0"
      })
  static void aReceiveAgainstAnExchange() {
    if (rank == 0) {
      TYPED.receive(String.class, 1, 7); // A
    } else {
      TYPED.exchange(List.of("item"), item -> 0); // B
    }
  }

  @Program(
      is = DEADLOCK,
      says = {
        "rank 0 await(*from 1, tag 7*) {A}",
        "rank 1 sum(1 DOUBLE, SUM, COMM_WORLD) {B} waiting for rank 0"
      })
  static void aPendingReceiveAgainstASum() {
    if (rank == 0) {
      TYPED.iReceive(String.class, 1, 7).await(); // A
    } else {
      TYPED.sum(1.0); // B
    }
  }

  @Program(
      is = DISAGREEMENT,
      says = {"rank 0 sum(1 INT, SUM, COMM_WORLD) call 1", "rank 1 max(1 INT, MAX, COMM_WORLD)"})
  static void aSumAgainstAMaximum() {
    if (rank == 0) {
      TYPED.sum(1);
    } else {
      TYPED.max(1);
    }
  }

  @Program(
      is = REFUSED,
      says = {
        "rank 0 at {A}: *sum: *calls sum(1 LONG, SUM) at {A}, but rank 1 calls prefixSum(*) at {B}",
        "rank 1 at {B}: *prefixSum: "
      })
  static void aSumAgainstAPrefixSum() {
    if (rank == 0) {
      TYPED.sum(1L); // A
    } else {
      TYPED.prefixSum(1); // B
    }
  }

  @Program(
      is = REFUSED,
      says = "rank 0 at {A}: *concat: *concat() at {A}, but rank 1 calls broadcast(root 1) at {B}")
  static void aConcatAgainstABroadcast() {
    if (rank == 0) {
      TYPED.concat(new int[1]); // A
    } else {
      TYPED.broadcast("value", 1); // B
    }
  }

  @Program(
      is = REFUSED,
      says = "rank 0 at {A}: *root of a collective: *gather(root 0)*gather(root 1)")
  static void eachIsTheRoot() {
    TYPED.gather(rank, rank); // A
  }

  @Program(is = CORRECT, ranks = 4)
  static void everyKindOfCall() {
    Pending<Integer> receive = TYPED.iReceive(Integer.class, partner, 0);
    TYPED.send(rank, partner, 0);
    assertEquals(partner, receive.await());
    assertEquals(6, TYPED.sum(rank));
    assertArrayEquals(new int[] {partner}, TYPED.exchange(ints(rank), it -> partner));
    assertEquals("0123", TYPED.allReduce("" + rank, String::concat));
    assertThrows(MPIException.class, () -> TYPED.broadcast(new Object(), 0));
  }
}
