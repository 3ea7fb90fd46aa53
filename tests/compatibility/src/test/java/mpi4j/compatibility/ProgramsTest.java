package mpi4j.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The programs of 0.1.0's docs and examples, on today's jars. */
class ProgramsTest {
  private static final Path HEIGHTS = Path.of("/usr/share/ferret-vis/data/etopo5.cdf");
  private static final List<String> BOTH_AGREE = List.of("rank 0 agrees", "rank 1 agrees");

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void guideRunsWithoutRecompiling(Api api) throws IOException {
    Path classes = api.compileAgainstRelease(api.programs(), folder);
    assertEquals(BOTH_AGREE, run(api, classes, "Guide").sortedLines());
  }

  @Tag("stress")
  @ParameterizedTest
  @EnumSource
  void guideRunsAfterRecompiling(Api api) throws IOException {
    Api.compile(api.programs(), "-cp", api.classPath(Path.of(Api.JUNIT)), "-d", folder);
    assertEquals(BOTH_AGREE, run(api, folder, "Guide").sortedLines());
  }

  @Tag("stress")
  @ParameterizedTest
  @EnumSource
  void gridGivesTheDepthThatItsPageGave(Api api) throws IOException {
    assumeTrue(Files.exists(HEIGHTS), "it needs Debian's ferret-datasets");
    Path classes = api.compileAgainstRelease(api.programs(), folder);
    Job.Result result = run(api, classes, "Depth", HEIGHTS.toString());
    assertEquals(List.of("-10069.0", "-10069.0"), result.sortedLines());
  }

  @Tag("stress")
  @Test
  void spawnedWorkersFindTheirParent() throws IOException {
    assumeTrue(Suite.isOpenMpi(), "some builds of MPICH cannot spawn");
    Path classes = Api.OPENMPI.compileAgainstRelease(Api.OPENMPI.programs(), folder);
    Job job = Job.of("Spawner").classPath(Api.OPENMPI.classPath(classes)).ranks(1);
    job.environment("OMPI_MCA_btl", "self,vader,tcp");
    assertEquals(List.of("the workers sent 3"), job.run().assertSuccess().sortedLines());
  }

  @Tag("stress")
  @Test
  void mpiTestRunsWithoutRecompiling() throws IOException {
    String classPath =
        Api.OPENMPI.classPath(Api.OPENMPI.compileAgainstRelease(Api.OPENMPI.programs(), folder));
    Job job =
        Job.command(Suite.java(), "-jar", Api.JUNIT, "execute", "-cp", classPath, "-c", "SumTest");
    String output = job.run().assertSuccess().stdout();
    for (String part :
        List.of("sumsRanks() on 1 rank", "sumsRanks() on 4 ranks", " 2 tests succ")) {
      assertTrue(output.contains(part), output);
    }
  }

  /**
   * These files are as 0.1.0 had them. If one is to use a newer call, copy it to programs first.
   */
  @Tag("stress")
  @ParameterizedTest
  @CsvSource({
    "MPIJAVA, mpijava, Heat, heat.png 100, agrees with that of one rank",
    "MPIJAVA, mpijava, Routing, '', Routes between 2 routers",
    "OPENMPI, openmpi, Halo, '', on 2 ranks are correct",
    "OPENMPI, openmpi, SharedTable, '', that 2 ranks share is correct",
    "OPENMPI, openmpi, MatrixFile, matrix.bin, matrix.bin is correct",
    "MPIJAVA, grid, Relief, /usr/share/ferret-vis/data/etopo5.cdf relief.png, 2 ranks drew it"
  })
  void exampleRunsWithoutRecompiling(Api api, String group, String name, String words, String shown)
      throws IOException {
    assumeTrue(!group.equals("grid") || Files.exists(HEIGHTS), "it needs Debian's ferret-datasets");
    Path source = Suite.root().resolve("examples/" + group + "/" + name + ".java");
    Path classes = api.compileAgainstRelease(List.of(source), folder);
    Job.Result result = run(api, classes, name, words.split(" "));
    assertTrue(result.stdout().contains(shown), result::toString);
  }

  /**
   * The jars of 0.1.0 were automatic modules, so a module that required one could read them all.
   */
  @Tag("stress")
  @Test
  void moduleThatRequiresOnlyItsApiRunsWithoutRecompiling() throws IOException {
    Path stubs = folder.resolve("stubs");
    Path jar = folder.resolve("mpi4j-openmpi.jar");
    Stubs.write(Api.OPENMPI.listings(), stubs);
    String[] packing = {"-cf", jar.toString(), "-C", stubs.toString(), "."};
    assertEquals(
        0, ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, packing));
    Path classes = folder.resolve("classes");
    List<Path> sources =
        Stream.of("module-info.java", "example/Modular.java")
            .map(Api.RELEASE.resolve("programs/module")::resolve)
            .toList();
    Api.compile(sources, "-p", jar, "-d", classes);

    String modules = System.getProperty("path.modules") + ":" + classes;
    String access = "--enable-native-access=mpi4j.runtime";
    Job job = Job.command(Suite.java(), access, "-p", modules, "-m", "example/example.Modular");
    assertEquals(
        List.of("[Note[rank=0, of=2], Note[rank=1, of=2]]"),
        job.ranks(2).run().assertSuccess().sortedLines());
  }

  private Job.Result run(Api api, Path classes, String main, String... arguments) {
    Job job = Job.of(main, arguments).classPath(api.classPath(classes)).folder(folder);
    return job.ranks(2).run().assertSuccess();
  }
}
