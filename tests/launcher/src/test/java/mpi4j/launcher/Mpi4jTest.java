package mpi4j.launcher;

import static mpi4j.launcher.Commands.CORES;
import static mpi4j.launcher.Commands.MPJ_JAR;
import static mpi4j.launcher.Commands.PROGRAMS;
import static mpi4j.launcher.Commands.SOURCES;
import static mpi4j.launcher.Commands.assertAllReported;
import static mpi4j.launcher.Commands.assertContains;
import static mpi4j.launcher.Commands.assertRefused;
import static mpi4j.launcher.Commands.assertReported;
import static mpi4j.launcher.Commands.command;
import static mpi4j.launcher.Commands.tool;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class Mpi4jTest {
  private static final Path MODERN = SOURCES.resolve("openmpi/Modern.java");
  private static final Path MPI_JAR = Suite.dist().resolve("lib/openmpi/mpi.jar");

  @TempDir Path folder;

  @Test
  void runsASourceFileBesideItsOldClassFiles() {
    Job.Result result =
        command("mpi4j", "run", "-n", 2, SOURCES.resolve("mpijava/Parcels.java")).run();

    assertReported(result.assertSuccess(), 0, "got", "item1@1");
    assertReported(result, 1, "got", "item0@0");
    assertEquals("", result.stderr());
  }

  @Test
  void runsAClassThatMpijavacCompiledOnOpenMpisApi() throws IOException {
    Files.copy(PROGRAMS.resolve("Report.class"), folder.resolve("Report.class"));
    command("mpijavac", "-d", folder, MODERN).run().assertSuccess();

    Job.Result result = command("mpi4j", "run", "-n", 2, "Modern").folder(folder).run();

    assertAllReported(result.assertSuccess(), 2, "sum", 3);
  }

  @ParameterizedTest
  @CsvSource({"-ea, G1 Young Generation", "-XX:+UseParallelGC, PS MarkSweep"})
  void aRankWithOneCoreGetsG1UnlessTheUserHasChosen(String options, String collector) {
    Job job =
        command(
            "mpi4j", "run", "-n", 1, "-XX:ActiveProcessorCount=1", "-Dcollector=true", "Report");
    job.environment("JAVA_HOME", Suite.jdk(25).toString())
        .environment("JAVA_TOOL_OPTIONS", options);

    assertReported(job.run().assertSuccess(), 0, "collector", collector);
  }

  @Test
  void printsACommandThatAShellCanRun() {
    String line = dryRun("-n", 2, "-XX:ActiveProcessorCount=5", "Report", "it's", "", ":");
    assertContains(line, Suite.launcher().executable() + " -n 2 ");
    assertContains(line, "--enable-native-access=ALL-UNNAMED");

    Job.Result result = command("/bin/sh", "-c", line).run().assertSuccess();

    assertAllReported(result, 2, "given", "it's||:");
    assertAllReported(result, 2, "cores", 5);
  }

  @Test
  void aRankThatTheUserBindsSeesTheCoresThatItIsBoundTo() {
    Job.Result result =
        command("mpi4j", "run", "-n", 1, "-L", "--bind-to", "-L", "hwthread", "Report").run();

    assertReported(result.assertSuccess(), 0, "cores", 1);
  }

  @Test
  void picksTheApiOfASourceFileWhateverItsCommentsAndStringsSay() {
    assertContains(dryRun(MODERN), MPI_JAR.toString());
  }

  @Test
  void picksTheApiThatAProgramCallsOnlyThroughALibrary() throws IOException {
    Path source = folder.resolve("Outer.java");
    Files.writeString(
        source, "class Outer { public static void main(String[] args) { Parcels.main(args); } }");
    tool("javac", "-cp", PROGRAMS, "-d", folder, source);
    Path lib = Files.createDirectory(folder.resolve("lib"));
    tool("jar", "cf", lib.resolve("programs.jar"), "-C", PROGRAMS, ".");
    tool("jar", "cfe", folder.resolve("outer.jar"), "Outer", "-C", folder, "Outer.class");

    assertContains(dryRun("-cp", lib + "/*", folder.resolve("outer.jar")), MPJ_JAR.toString());
    assertContains(dryRun("-cp", PROGRAMS, source), MPJ_JAR.toString());
  }

  @Test
  void picksTheApiOfAClassFromAFutureJava() throws IOException {
    byte[] bytes = Files.readAllBytes(PROGRAMS.resolve("Report.class"));
    int majorVersionOffset = 6;
    ByteBuffer.wrap(bytes).putShort(majorVersionOffset, Short.MAX_VALUE);
    Files.write(folder.resolve("Report.class"), bytes);

    assertContains(dryRun("-cp", folder, "Report"), MPJ_JAR.toString());
  }

  @Test
  void namesAClassFileThatItCannotRead() throws IOException {
    byte[] bytes = Files.readAllBytes(PROGRAMS.resolve("Report.class"));
    Files.write(folder.resolve("Cut.class"), Arrays.copyOf(bytes, 100));
    Files.writeString(folder.resolve("Text.class"), "class Text {}");

    Job.Result cut = command("mpi4j", "run", "-cp", folder, "Cut").run();
    Job.Result text = command("mpi4j", "run", "-cp", folder, "Text").run();

    assertEquals("mpi4j: Cut is a damaged class file\n", cut.stderr());
    assertEquals("mpi4j: Text is not a class file\n", text.stderr());
    assertEquals(List.of(1, 1), List.of(cut.status(), text.status()));
  }

  @Test
  void anApiThatIsNamedOrOnTheClassPathWins() {
    assertContains(dryRun("--api=mpijava", MODERN), MPJ_JAR.toString());
    assertFalse(dryRun("-cp", MPJ_JAR, MODERN).contains(MPI_JAR.toString()));
  }

  @Test
  void doctorDescribesTheMachineAndPassesItsCheck() {
    String report = command("mpi4j", "doctor").run().assertSuccess().stdout();

    report = report.replaceAll(": +", ": ");
    assertContains(report, "JVM: " + Runtime.version());
    String which = Suite.launcher().isEmbedded() ? "the embedded MPICH" : "the machine's own";
    assertContains(report, "MPI: " + which + ", since the option --launcher");
    assertContains(report, "Launcher: " + Suite.launcher().executable() + "\n");
    assertTrue(report.matches("(?s).*Library: /\\S*libmpi.*ABI: \\w.*Collector: \\w.*"), report);
    assertTrue(
        report.matches("(?s).*\nTransport: [^\n]*(ob1|UCX|libfabric|shared memory).*"), report);
    assertContains(report, "Thread level: multiple\n");
    assertContains(report, "Cores per rank: " + Math.max(1, CORES / 2) + "\n");
    assertContains(report, "Large arrays: go without a copy\n");
    assertContains(report, "Two-rank check: passed\n");
  }

  @Test
  void doctorFailsWithTheCauseWhenTheLibraryIsMissing() {
    Path library = folder.resolve("libmpi.so");

    Job.Result result =
        command("mpi4j", "doctor").environment("MPI4J_LIBRARY", library.toString()).run();

    assertEquals(1, result.status(), result::toString);
    assertContains(result.stderr(), library.toString());
    assertContains(result.stdout(), "FAILED");
  }

  @Test
  void saysWhatToDoWithoutALauncher() {
    Job.Result result = command("mpi4j", "run", "--launcher", "no-mpiexec", "Report").run();

    assertEquals(1, result.status(), result::toString);
    assertContains(result.stderr(), "cannot find the MPI launcher no-mpiexec");
  }

  @Test
  void refusesWhatItCannotRun() {
    tool("jar", "cf", folder.resolve("plain.jar"), "-C", PROGRAMS, "Report.class");

    assertRefused(command("mpi4j", "walk"), "'walk' is not run, status, doctor, help or version");
    assertRefused(command("mpi4j", "run", "Absent"), "there is no class Absent in .");
    assertRefused(command("mpi4j", "run", "Absent.java"), "there is no file Absent.java");
    assertRefused(command("mpi4j", "run", folder.resolve("plain.jar")), "has no Main-Class");
    assertRefused(command("mpi4j", "run", "--api", "c", "Report"), "must be mpijava or openmpi");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mpi4j", "mpjrun.sh", "prunjava", "mpijavac"})
  void everyCommandHasHelp(String name) {
    assertContains(command(name, "-h").run().assertSuccess().stdout(), "Usage: " + name + " ");
  }

  @Test
  void mpijavacAppendsItsJarToTheOptionElseToTheVariable() {
    Job option = command("mpijavac", "--showme", "-classpath", "a", "A.java");
    Job variable = command("mpijavac", "--showme", "A.java");

    for (Job job :
        List.of(option.environment("CLASSPATH", "b"), variable.environment("CLASSPATH", "a"))) {
      String line = job.run().assertSuccess().stdout().replace("'", "");
      assertContains(line, "javac -cp a:" + MPI_JAR + " A.java\n");
    }
  }

  private static String dryRun(Object... words) {
    return command("mpi4j", "run", "--dry-run", List.of(words)).run().assertSuccess().stdout();
  }
}
