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

      public class Main {
        record Parcel(int sender) implements java.io.Serializable {}

        public static void main(String[] args) {
          MPI.Init(args);
          int[] sums = new int[1000];
          Object[] parcels = new Object[1];
          %s
          System.out.println(MPI.class.getModule().getName() + " " + sums[999] + " " + parcels[0]);
          MPI.Finalize();
        }
      }
      """;

  @TempDir Path folder;

  @Test
  void runsOnTheMpiJavaApi() throws IOException {
    assertRuns(
        "mpijava",
        """
        int[] own = new int[sums.length];
        own[999] = MPI.COMM_WORLD.Rank() + 1;
        MPI.COMM_WORLD.Allreduce(own, 0, sums, 0, sums.length, MPI.INT, MPI.SUM);
        parcels[0] = new Parcel(MPI.COMM_WORLD.Rank());
        MPI.COMM_WORLD.Bcast(parcels, 0, 1, MPI.OBJECT, 1);
        """);
  }

  @Test
  void runsOnOpenMpisApi() throws IOException {
    assertRuns(
        "openmpi",
        """
        sums[999] = MPI.COMM_WORLD.getRank() + 1;
        MPI.COMM_WORLD.iAllReduce(sums, sums.length, MPI.INT, MPI.SUM).waitFor();
        parcels[0] = MPI.COMM_WORLD.bcastObject(new Parcel(MPI.COMM_WORLD.getRank()), 1);
        """);
  }

  private void assertRuns(String api, String calls) throws IOException {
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
    Job job = Job.command(Suite.java(), access, "-p", jars + ":" + classes, "-m", "app/app.Main");
    Job.Result result = job.ranks(2).run().assertSuccess();

    String line = module + " 3 Parcel[sender=1]";
    assertEquals(List.of(line, line), result.sortedLines(), result::toString);
    assertFalse(result.stderr().contains("WARNING"), result::toString);
  }

  private static String jar(String module) {
    return System.getProperty("mpi4j.test.jar." + module);
  }
}
