package mpi4j.mpijava;

import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.concurrent.FutureTask;
import mpi.MPI;
import mpi.Status;
import mpi4j.junit.MpiTest;

/** The objects of a freed receive are read inside some other call, and may do anything there. */
class ReadObjectTest {
  private static volatile Runnable onRead;

  private static final class Parcel implements Serializable {
    private static final long serialVersionUID = 1;

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      onRead.run();
    }
  }

  @MpiTest(ranks = 1)
  void theyMayCallMpi() {
    int[] echo = new int[1];
    onRead = () -> WORLD.Sendrecv(new int[] {7}, 0, 1, MPI.INT, 0, 1, echo, 0, 1, MPI.INT, 0, 1);
    assertInstanceOf(Parcel.class, receiveFreed());
    assertEquals(7, echo[0]);
  }

  @MpiTest(ranks = 1)
  void theyMayWaitForAThreadThatCallsMpi() throws Exception {
    FutureTask<Status> probe = new FutureTask<>(() -> WORLD.Iprobe(0, 1));
    Thread prober = new Thread(probe);
    onRead =
        () -> {
          prober.start();
          assertDoesNotThrow(() -> prober.join());
        };
    assertInstanceOf(Parcel.class, receiveFreed());
    assertNull(probe.get());
  }

  private static Object receiveFreed() {
    Object[] got = new Object[1];
    WORLD.Irecv(got, 0, 1, MPI.OBJECT, 0, 0).Free();
    WORLD.Ssend(new Object[] {new Parcel()}, 0, 1, MPI.OBJECT, 0, 0);
    WORLD.Barrier();
    return got[0];
  }
}
