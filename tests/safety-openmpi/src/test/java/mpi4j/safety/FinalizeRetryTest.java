package mpi4j.safety;

import static mpi4j.safety.Calls.WORLD;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.MPI;
import mpi.Win;
import mpi4j.support.Job;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A Finalize that has been refused leaves MPI running. */
class FinalizeRetryTest {
  @Test
  void itWorksOnceTheOtherThreadHasFinished(@TempDir Path folder) {
    Job job = Job.of(Hasty.class, folder.resolve("refused").toString()).ranks(2);
    assertEquals(List.of("0 true", "1 true"), job.run().assertSuccess().sortedLines());
  }

  static final class Hasty {
    public static void main(String[] args) throws Exception {
      MPI.InitThread(args, MPI.THREAD_MULTIPLE);
      int rank = Calls.rank();
      // Rank 0 leaves it to Finalize, which must not wait for rank 1 first.
      Win window = new Win(MPI.newIntBuffer(1), 1, 1, MPI.INFO_NULL, WORLD);
      if (rank == 0) {
        Thread sender = new Thread(() -> WORLD.sSend(new int[] {7}, 1, MPI.INT, 1, 0));
        sender.start();
        int[] heard = new int[1];
        Thread listener = new Thread(() -> WORLD.recv(heard, 1, MPI.INT, 1, 1));
        listener.start();
        WORLD.recv(null, 0, MPI.INT, 1, 0);
        Checks.refused("let it finish first", MPI::Finalize);
        assertFalse(MPI.isFinalized());
        Files.createFile(Path.of(args[0]));
        sender.join();
        listener.join();
        assertEquals(7, heard[0]);
        WORLD.barrier();
      } else {
        WORLD.probe(0, 0);
        WORLD.send(null, 0, MPI.INT, 0, 0);
        Checks.awaitFile(Path.of(args[0]));
        int[] got = new int[1];
        WORLD.recv(got, 1, MPI.INT, 0, 0);
        assertEquals(7, got[0]);
        WORLD.send(got, 1, MPI.INT, 0, 1);
        WORLD.barrier();
        window.free();
      }
      MPI.Finalize();
      System.out.println(rank + " " + MPI.isFinalized());
    }
  }
}
