package samples;

import java.io.IOException;
import mpi.MPI;
import mpi4j.junit.MpiTest;

/** Waits to be killed. */
class Endless {
  @MpiTest(timeoutSeconds = 600)
  void waits() throws IOException {
    new ProcessBuilder("sleep", "60").start();
    MPI.COMM_WORLD.Barrier();
    System.out.println("waiting");
    MPI.COMM_WORLD.Recv(new int[1 << 20], 0, 1 << 20, MPI.INT, MPI.ANY_SOURCE, 0);
  }
}
