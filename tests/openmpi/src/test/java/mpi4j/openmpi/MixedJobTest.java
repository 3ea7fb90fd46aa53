package mpi4j.openmpi;

import static mpi.MPI.BYTE;
import static mpi.MPI.DOUBLE;
import static mpi.MPI.INT;
import static mpi.MPI.SUM;
import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.contents;
import static mpi4j.openmpi.Fixtures.direct;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.size;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.DoubleInt;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.UserFunction;
import mpi4j.support.Job;
import mpi4j.support.Library;
import mpi4j.support.Suite;
import mpi4j.support.TwoHosts;
import mpi4j.typed.TypedComm;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Java ranks in one job with ranks of peer.c, whose steps {@link Peer} mirrors. */
class MixedJobTest {
  private static final int LARGE = 1 << 18;
  private static final int GUARD = -7;

  /** Libraries change their algorithms with the size. */
  private static final int[] COUNTS = {1, 3, 300, 5000, 100_000};

  /** One of the first half of the ranks. Its partner in the second half runs C. */
  static final class Peer {
    public static void main(String[] args) {
      MPI.Init(args);
      int partner = rank() + size() / 2;
      exchangePrimitives(partner);
      exchangeRecords(partner);
      exchangeLargeMessages(partner);
      refuseTooLongMessages(partner);
      for (int count : COUNTS) {
        reduce(count);
      }
      reduceByOwnFunction();
      if (args.length > 0) {
        refuseTooLongCollectives(partner);
      }
      MPI.Finalize();
      System.out.println("java done");
    }

    private static void reduceByOwnFunction() {
      UserFunction add =
          new UserFunction() {
            @Override
            public void call(Object in, Object inOut, int count, Datatype type) {
              ((int[]) inOut)[0] += ((int[]) in)[0];
            }
          };
      int[] sum = {1};
      world().allReduce(sum, 1, INT, new Op(add, true));
      world().iAllReduce(sum, 1, INT, new Op(add, true)).waitFor();
      assertEquals(size() * size(), sum[0]);
    }

    private static void refuseTooLongCollectives(int partner) {
      IntBuffer buffer = direct(filled(5000, i -> GUARD));
      List<Executable> calls =
          List.of(
              () -> world().bcast(buffer, 2, INT, partner),
              () -> world().scatter(null, 0, INT, buffer, 2, INT, partner),
              () -> world().gatherv(null, 0, INT, buffer, ints(0, 2), ints(0, 0), INT, rank()),
              () -> world().iBcast(buffer, 2, INT, partner).waitFor());
      for (Executable call : calls) {
        assertThrows(MPIException.class, call);
        assertArrayEquals(filled(4998, i -> GUARD), contents(buffer.slice(2, 4998)));
      }
    }

    /** The partner adds 1 to each. */
    private static void exchangePrimitives(int partner) {
      Datatype[] types = {BYTE, MPI.CHAR, MPI.SHORT, INT, MPI.LONG, MPI.FLOAT, DOUBLE, MPI.BOOLEAN};
      Object[] values = {
        new byte[] {-3},
        new char[] {40_000},
        new short[] {-300},
        ints(-70_000),
        new long[] {1L << 40},
        new float[] {1.5f},
        new double[] {-2.25},
        new boolean[] {false}
      };
      for (int i = 0; i < types.length; i++) {
        world().sendRecvReplace(values[i], 1, types[i], partner, i, partner, i);
      }
      Object[] expected = {
        new byte[] {-2},
        new char[] {40_001},
        new short[] {-299},
        ints(-69_999),
        new long[] {(1L << 40) + 1},
        new float[] {2.5f},
        new double[] {-1.25},
        new boolean[] {true}
      };
      assertArrayEquals(expected, values);
    }

    /** The partner returns the second as an electron, with its struct's size as its mass. */
    private static void exchangeRecords(int partner) {
      enum Kind {
        ION,
        ELECTRON
      }
      record Place(float x, float y) {}
      record Particle(boolean isLive, double mass, Kind kind, Place at) {}

      Datatype type = Datatype.of(Particle.class);
      Particle[] two = {
        new Particle(true, 1.5, Kind.ELECTRON, new Place(2, 3)),
        new Particle(false, -4, Kind.ION, new Place(5, 6))
      };
      world().sendRecvReplace(two, 2, type, partner, 0, partner, 0);
      assertEquals(new Particle(false, type.getExtent(), Kind.ELECTRON, new Place(5, 6)), two[0]);
      assertEquals(0.75 * size(), TypedComm.of(world()).sum(1.0));
    }

    /** The partner negates them. */
    private static void exchangeLargeMessages(int partner) {
      int[] array = filled(LARGE, i -> i);
      world().send(array, LARGE, INT, partner, 0);
      assertEquals(LARGE, world().recv(array, LARGE, INT, partner, 0).getCount(INT));
      assertArrayEquals(filled(LARGE, i -> -i), array);
      IntBuffer buffer = direct(array);
      world().iSend(buffer, LARGE, INT, partner, 0).waitFor();
      world().iRecv(buffer, LARGE, INT, partner, 0).waitFor();
      assertArrayEquals(filled(LARGE, i -> i), contents(buffer));
    }

    private static void refuseTooLongMessages(int partner) {
      for (int room : ints(2, LARGE / 2)) {
        int[] array = filled(LARGE, i -> GUARD);
        IntBuffer buffer = direct(array);
        assertFails(MPI.ERR_TRUNCATE, () -> world().recv(array, room, INT, partner, 1));
        assertFails(MPI.ERR_TRUNCATE, () -> world().recv(buffer, room, INT, partner, 1));
        assertFails(MPI.ERR_TRUNCATE, () -> world().iRecv(buffer, room, INT, partner, 1).waitFor());
        for (int[] after : List.of(array, contents(buffer))) {
          assertArrayEquals(
              filled(LARGE - room, i -> GUARD), Arrays.copyOfRange(after, room, LARGE));
        }
      }
    }

    /** Item i is i on all ranks but rank i % size, where it is i + 0.5. */
    private static void reduce(int count) {
      int ranks = size();
      double[] own = new double[count];
      Arrays.setAll(own, i -> i + (i % ranks == rank() ? 0.5 : 0));
      double[] result = new double[count];
      world().allReduce(own, result, count, DOUBLE, SUM);
      assertArrayEquals(
          IntStream.range(0, count).mapToDouble(i -> ranks * i + 0.5).toArray(), result);
      world().allReduce(own, result, count, DOUBLE, MPI.MAX);
      assertArrayEquals(IntStream.range(0, count).mapToDouble(i -> i + 0.5).toArray(), result);
      world().reduce(own, null, count, DOUBLE, SUM, ranks - 1);
      short[] narrow = new short[count];
      Arrays.fill(narrow, (short) 3);
      world().allReduce(narrow, count, MPI.SHORT, SUM);
      assertArrayEquals(filled(count, i -> 3 * ranks), filled(count, i -> narrow[i]));

      byte[] pairs = new byte[count * MPI.doubleInt.getExtent()];
      for (int i = 0; i < count; i++) {
        DoubleInt.Data pair = MPI.doubleInt.getData(pairs, i);
        pair.putValue(own[i]);
        pair.putIndex(rank());
      }
      world().allReduce(pairs, count, MPI.DOUBLE_INT, MPI.MAXLOC);
      for (int i = 0; i < count; i++) {
        DoubleInt.Data pair = MPI.doubleInt.getData(pairs, i);
        assertEquals(i + 0.5, pair.getValue());
        assertEquals(i % ranks, pair.getIndex());
      }
    }
  }

  @TempDir static Path folder;
  private static String peer;

  @BeforeAll
  static void compile() {
    peer = Suite.compileC("openmpi", folder).toString();
  }

  @Test
  void javaAndCRanksExchangeAndReduce() {
    for (int each = 1; each <= 2; each++) {
      Job job = Job.of(Peer.class, ":", "-n", "" + each, peer).ranks(each);
      assertDone(job.checkJni(each == 2), each);
    }
  }

  @Test
  void alsoWhereUccMakesTheCollectives() {
    assumeTrue(Library.isOneOf(Library.OPEN_MPI_5), "no other library here has UCC");
    Job job = Job.of(Peer.class, ":", "-n", "1", peer).ranks(1);
    job.environment("OMPI_MCA_coll_ucc_enable", "1");
    assertDone(job.environment("OMPI_MCA_coll_ucc_priority", "100"), 1);
  }

  @Test
  void alsoAcrossTwoHosts() {
    try (TwoHosts hosts = TwoHosts.create()) {
      Job job = hosts.spread(Job.of(Peer.class, ":", "-n", "1", peer), 1).ranks(1);
      // Over TCP, MPICH 4.0 hangs in Finalize if a C rank gets there first.
      assertDone(job.environment("UCX_TLS", "self,sm"), 1);
    }
  }

  /** Only a job that is known to be ours gives Java's answer for NaN. */
  @Test
  void aJobOfJavaRanksAloneIsKnownAcrossTwoHosts() {
    try (TwoHosts hosts = TwoHosts.create()) {
      Job job = hosts.spread(Job.of(Alone.class), 2).environment("MPI4J_LOG", "info");
      Job.Result result = job.run().assertSuccess();
      assertEquals(List.of("NaN", "NaN", "NaN", "NaN"), result.sortedLines());
      assertEquals(5, result.stderr().split("mixed job: false", -1).length, result::toString);
    }
  }

  static final class Alone {
    public static void main(String[] args) {
      MPI.Init(args);
      double[] most = {rank() == 1 ? Double.NaN : rank()};
      world().allReduce(most, 1, DOUBLE, MPI.MAX);
      System.out.println(most[0]);
      MPI.Finalize();
    }
  }

  @Test
  void alsoWhereOneScriptStartsBoth() throws IOException {
    String text =
        """
        [ "${PMI_RANK:-$OMPI_COMM_WORLD_RANK}" = 1 ] && exec "$PEER"
        exec "$@"
        """;
    Path script = Files.writeString(folder.resolve("either.sh"), text);
    Job job = Job.command("sh", script, Suite.java(), Peer.class.getName()).ranks(2);
    job.environment("CLASSPATH", System.getProperty("java.class.path"));
    assertDone(job.environment("PEER", peer), 1);
  }

  @Test
  @Tag("stress")
  void aJobThatIsTakenForOursAloneSaysWhyItDoesNotStart() {
    Job job = Job.of(Peer.class, ":", "-n", "1", peer).ranks(1).environment("MPI4J_MIXED_JOB", "0");
    try (Job.Running running = job.start()) {
      running.awaitOutput("Init is still waiting for the other ranks");
    }
  }

  @Test
  void aTooLongCollectiveFromCWritesNothingOutsideTheBuffer() {
    assumeTrue(Suite.isOpenMpi(), "only Open MPI overruns, and MPICH 5 strands the root");
    assertDone(Job.of(Peer.class, "long", ":", "-n", "1", peer, "long").ranks(1), 1);
  }

  private static void assertDone(Job job, int each) {
    Job.Result result = job.timeoutSeconds(30).run().assertSuccess();
    // A rank may write its line and the line's end apart, with another's in between.
    for (String last : new String[] {"java done", "c done"}) {
      assertEquals(each, result.stdout().split(last, -1).length - 1, result::toString);
    }
  }
}
