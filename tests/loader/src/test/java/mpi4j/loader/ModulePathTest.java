package mpi4j.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A program that is a named module, with the jars of the Maven artifacts on the module path. */
class ModulePathTest {
  private static final String MAIN =
      """
      package app;

      import mpi.MPI;
      import mpi4j.typed.TypedComm;

      public class Main {
        record Parcel(int sender) implements java.io.Serializable {}

        private enum Ink { RED, BLUE }

        private record Dot(double x, Pen pen) {
          private record Pen(Ink ink) {}
        }

        public static void main(String[] args) {
          MPI.Init(args);
          int[] sums = new int[1000];
          Object[] parcels = new Object[1];
          %s
          Dot dot = TypedComm.of(MPI.COMM_WORLD).broadcast(new Dot(2, new Dot.Pen(Ink.BLUE)), 0);
          String module = MPI.class.getModule().getName();
          System.out.println(module + " " + sums[999] + " " + parcels[0] + " " + dot);
          MPI.Finalize();
        }
      }
      """;

  @TempDir Path folder;

  @Test
  void runsOnTheMpiJavaApi() throws IOException {
    assertRuns(
        "mpijava",
        Suite.java(),
        """
        int[] own = new int[sums.length];
        own[999] = MPI.COMM_WORLD.Rank() + 1;
        MPI.COMM_WORLD.Allreduce(own, 0, sums, 0, sums.length, MPI.INT, MPI.SUM);
        parcels[0] = new Parcel(MPI.COMM_WORLD.Rank());
        MPI.COMM_WORLD.Bcast(parcels, 0, 1, MPI.OBJECT, 1);
        """);
  }

  @Test
  void runsOnOpenMpisApiAndTheLatestJdk() throws IOException {
    assertRuns(
        "openmpi",
        Suite.jdk(25).resolve("bin/java"),
        """
        sums[999] = MPI.COMM_WORLD.getRank() + 1;
        MPI.COMM_WORLD.iAllReduce(sums, sums.length, MPI.INT, MPI.SUM).waitFor();
        parcels[0] = MPI.COMM_WORLD.bcastObject(new Parcel(MPI.COMM_WORLD.getRank()), 1);
        """);
  }

  private void assertRuns(String api, Path java, String calls) throws IOException {
    String module = "mpi4j." + api;
    String jars = jar("runtime") + ":" + jar(api);
    Path classes = folder.resolve("classes");
    Path descriptor = folder.resolve("module-info.java");
    Files.writeString(descriptor, "module app { requires " + module + "; }");
    Path main = Files.writeString(folder.resolve("Main.java"), MAIN.formatted(calls));
    Job.command(Suite.java().resolveSibling("javac"), "-p", jars, "-d", classes, descriptor, main)
        .run()
        .assertSuccess();

    String access = "--enable-native-access=mpi4j.runtime";
    Job job = Job.command(java, access, "-p", jars + ":" + classes, "-m", "app/app.Main");
    Job.Result result = job.ranks(2).run().assertSuccess();

    String line = module + " 3 Parcel[sender=1] Dot[x=2.0, pen=Pen[ink=BLUE]]";
    assertEquals(List.of(line, line), result.sortedLines(), result::toString);
    assertFalse(result.stderr().contains("WARNING"), result::toString);
  }

  private static String jar(String module) {
    return System.getProperty("mpi4j.test.jar." + module);
  }
}
