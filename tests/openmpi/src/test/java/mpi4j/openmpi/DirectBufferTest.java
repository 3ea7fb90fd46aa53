package mpi4j.openmpi;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.IntBuffer;
import mpi.Datatype;
import mpi.MPI;
import mpi4j.junit.MpiTest;

/** The direct buffers that MPI cannot be given as they are. */
class DirectBufferTest {
  @MpiTest(ranks = {1, 2})
  void anEmptyReductionTakesOneBufferOnBothSides() {
    IntBuffer both = MPI.newIntBuffer(1).put(0, 5);
    MPI.COMM_WORLD.reduce(both, both, 0, MPI.INT, MPI.SUM, 0);
    assertEquals(5, both.get(0));
  }

  @MpiTest(ranks = 1)
  void aFreedReceiveOfAReversedTypeHasItsDataAfterALaterMessage() {
    Datatype backwards = Datatype.createResized(MPI.INT, 0, -4);
    Datatype pair = Datatype.createHIndexed(new int[] {2}, new int[] {4}, backwards);
    pair.commit();
    IntBuffer target = MPI.newIntBuffer(2);
    MPI.COMM_WORLD.iRecv(target, 1, pair, 0, 0).free();
    MPI.COMM_WORLD.sSend(new int[] {1, 2}, 2, MPI.INT, 0, 0);
    MPI.COMM_WORLD.barrier();
    assertEquals(IntBuffer.wrap(new int[] {2, 1}), target);
  }
}
