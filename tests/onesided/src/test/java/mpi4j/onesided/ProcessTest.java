package mpi4j.onesided;

import static mpi.MPI.COMM_SELF;
import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INFO_NULL;
import static mpi.MPI.INT;
import static mpi4j.onesided.Checks.next;
import static mpi4j.onesided.Checks.rank;
import static mpi4j.onesided.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.IntBuffer;
import java.nio.file.Path;
import java.util.List;
import mpi.Comm;
import mpi.Datatype;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.UserFunction;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spawning and connecting, each as a job of its own on this host. */
class ProcessTest {
  private static final String NO_PROCESSES =
      "MPICH 4.0 on ch4:ucx fails MPI_Comm_spawn and MPI_Open_port with MPI_ERR_OTHER, in C too";

  @TempDir Path folder;

  private static boolean lacksProcesses() {
    return MPI.getLibVersion().matches("(?s)MPICH Version:\\s*4\\.0.*ch4:ucx.*");
  }

  /**
   * Open MPI and Intel MPI reach other jobs only over a network, which the suite keeps to loopback.
   */
  private static Job.Result run(String... arguments) {
    Job job = Job.of(Program.class, arguments).environment("OMPI_MCA_btl", "self,vader,tcp");
    if (Suite.hasPml("ucx")) {
      job.environment("UCX_TLS", "self,sm,tcp").environment("UCX_NET_DEVICES", "lo");
    }
    return job.environment("I_MPI_FABRICS", "shm:ofi").ranks(2).run().assertSuccess();
  }

  @Test
  void javaAndCProgramsAreSpawnedAndPortsConnectGroups() {
    Job.Result result = run("work", Suite.compileC("onesided", folder).toString());
    assumeFalse(result.stdout().contains(NO_PROCESSES), NO_PROCESSES);
    assertEquals(List.of("0 done", "1 done"), result.sortedLines(), result::toString);
  }

  @Test
  void mistakesAndWhatTheLibraryLacksAreThrown() {
    assertEquals(List.of("0 done", "1 done"), run("refuse").sortedLines());
  }

  @Test
  void aRankWithNoLauncherWithinReachIsToldSoAndDoesNotHang() {
    Job job = Job.of(Alone.class).environment("MPI4J_LAUNCHER", "embedded");
    job.environment("MPI4J_LIBRARY", null).environment("PATH", folder.toString());

    Job.Result result = job.timeoutSeconds(20).run().assertSuccess();

    assertEquals(List.of("null", "true"), result.sortedLines(), result::toString);
  }

  /** Asks for what only a launcher can give. */
  static final class Alone {
    public static void main(String[] args) {
      MPI.Init(args);
      System.out.println(MPI.COMM_WORLD.getAttr(MPI.UNIVERSE_SIZE));
      try {
        MPI.COMM_WORLD.spawn("/bin/true", new String[0], 1, MPI.INFO_NULL, 0, null);
      } catch (MPIException refused) {
        System.out.println(refused.getMessage().contains("with -Dmpi4j.ranks=1"));
      }
      MPI.Finalize();
    }
  }

  /** The parent, or with no argument but a word to send back, the child. */
  static final class Program {
    public static void main(String[] args) {
      MPI.Init(args);
      Intercomm parent = Intercomm.getParent();
      if (!parent.isNull()) {
        serve(parent, args[0]);
      } else if (args[0].equals("work") && lacksProcesses()) {
        System.out.println(NO_PROCESSES);
      } else {
        if (args[0].equals("work")) {
          spawnJava();
          spawnC(args[1]);
          connect();
        } else {
          refuse();
        }
        System.out.println(rank() + " done");
      }
      MPI.Finalize();
    }

    private static void serve(Intercomm parent, String word) {
      assertEquals(MPI.IDENT, Comm.compare(parent, Intercomm.getParent()));
      parent.sendObject(word, 0, 0);
      try (Intracomm all = parent.merge(true)) {
        countHeads(all);
      }
      parent.disconnect();
      assertTrue(Intercomm.getParent().isNull());
    }

    private static void countHeads(Intracomm all) {
      int[] heads = {1};
      all.allReduce(heads, 1, INT, MPI.SUM);
      assertEquals(3, heads[0]);
    }

    private static void spawnJava() {
      String[] argv = {
        "-XX:TieredStopAtLevel=1",
        "-classpath",
        System.getProperty("java.class.path"),
        Program.class.getName(),
        "two words; $HOME"
      };
      int[] codes = {-1, -1};
      String java = rank() == 0 ? Suite.java().toString() : null;
      Intercomm child = COMM_WORLD.spawn(java, argv, 1, INFO_NULL, 0, codes);
      assertArrayEquals(new int[] {MPI.SUCCESS, -1}, codes);
      if (rank() == 0) {
        assertEquals("two words; $HOME", child.recvObject(String.class, 0, 0));
      }
      try (Intracomm all = child.merge(false)) {
        countHeads(all);
      }
      child.disconnect();
      assertTrue(child.isNull());
    }

    /** The children lack our settings, so their long messages would overrun a plain receive. */
    private static void spawnC(String program) {
      String[] commands = {program, program};
      String[][] argv = {{"child", "5"}, {"child", "6"}};
      Info[] hints = {INFO_NULL, new Info()};
      Intercomm children =
          COMM_WORLD.spawnMultiple(commands, argv, new int[] {1, 1}, hints, 1, null);
      assertEquals(2, children.getRemoteSize());
      IntBuffer room = MPI.newIntBuffer(1 << 18);
      children.recv(room, 1, INT, rank(), 0);
      assertEquals(5 + rank(), room.get(0));
      refused(MPI.ERR_TRUNCATE, () -> children.recv(room, 2, INT, rank(), 1));
      assertEquals(MPI.newIntBuffer(room.capacity() - 2), room.slice(2, room.capacity() - 2));
      reduceWith(children);
      children.disconnect();
    }

    /** The children would not join any collective that the engine added. */
    private static void reduceWith(Intercomm children) {
      UserFunction add =
          new UserFunction() {
            @Override
            public void call(Object in, Object inOut, int count, Datatype type) {
              ((int[]) inOut)[0] += ((int[]) in)[0];
            }
          };
      try (Intracomm all = children.merge(false)) {
        int[] sum = {1};
        all.allReduce(sum, 1, INT, new Op(add, true));
        assertEquals(2 + 5 + 6, sum[0]);
      }
    }

    private static void connect() {
      String own = rank() == 0 ? Intracomm.openPort() : null;
      String port = COMM_WORLD.bcastObject(own, 0);
      Intercomm other = rank() == 0 ? COMM_SELF.accept(port, 0) : COMM_SELF.connect(port, 0);
      int[] theirs = {rank()};
      other.sendRecvReplace(theirs, 1, INT, 0, 0, 0, 0);
      assertEquals(next(), theirs[0]);
      other.disconnect();
      if (rank() == 0) {
        Intracomm.closePort(port);
      }
    }

    private static void refuse() {
      String service = "service" + rank();
      Intracomm.publishName(service, "somewhere");
      assertEquals("somewhere", Intracomm.lookupName(service));
      Intracomm.unpublishName(service, "somewhere");
      assertThrows(MPIException.class, () -> Intracomm.lookupName(service));
      Intracomm.publishName(service, new Info(), "elsewhere");
      assertEquals("elsewhere", Intracomm.lookupName(service, new Info()));
      Intracomm.unpublishName(service, new Info(), "elsewhere");

      int atRoot = rank() == 0 ? MPI.ERR_SPAWN : MPI.ERR_ARG;
      int[] codes = {0};
      refused(atRoot, () -> COMM_WORLD.spawn("no-such-program", null, 1, INFO_NULL, 0, codes));
      assertEquals(MPI.ERR_SPAWN, codes[0]);
      refused(MPI.ERR_ARG, () -> COMM_WORLD.spawn(null, null, 1, INFO_NULL, 0, null));
      refused(MPI.ERR_ARG, () -> COMM_WORLD.spawn("true", null, 2, INFO_NULL, 0, codes));
      refused(MPI.ERR_ARG, () -> COMM_WORLD.spawn("true", new String[1], 1, INFO_NULL, 0, null));
      refused(MPI.ERR_ROOT, () -> COMM_WORLD.spawn("true", null, 1, INFO_NULL, 2, null));
      refused(MPI.ERR_PORT, () -> COMM_SELF.connect(null, INFO_NULL, 0));
      refused(MPI.ERR_PORT, () -> COMM_SELF.accept("x".repeat(5000), INFO_NULL, 0));
      assertThrows(MPIException.class, () -> COMM_SELF.connect("nonsense", 0));
      refused(MPI.ERR_COMM, COMM_WORLD::disconnect);
      if (lacksProcesses()) {
        assertThrows(MPIException.class, Intracomm::openPort);
        assertThrows(MPIException.class, () -> Intracomm.openPort(INFO_NULL));
        assertThrows(
            MPIException.class, () -> COMM_WORLD.spawn("true", null, 1, INFO_NULL, 0, null));
      }
      Intracomm copy = COMM_WORLD.dup();
      copy.disconnect();
      assertTrue(copy.isNull());
    }
  }
}
