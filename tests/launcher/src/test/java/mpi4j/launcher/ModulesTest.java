package mpi4j.launcher;

import static mpi4j.launcher.Commands.MPJ_JAR;
import static mpi4j.launcher.Commands.assertRefused;
import static mpi4j.launcher.Commands.command;
import static mpi4j.launcher.Commands.tool;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code mpi4j run} with a module path, and with the grid's jar. */
class ModulesTest {
  private static final String MAIN =
      """
      package app;

      public class Main {
        public static void main(String[] args) {
          mpi.MPI.Init(args);
          int size = mpi4j.typed.TypedComm.of(mpi.MPI.COMM_WORLD).size();
          String api = mpi.MPI.class.getModule().getName();
          String grid = mpi4j.grid.Grid.class.getModule().getName();
          System.out.println(size + " " + api + " " + grid + " " + java.util.List.of(args));
          mpi.MPI.Finalize();
        }
      }
      """;

  @TempDir static Path folder;

  @BeforeAll
  static void compile() throws IOException {
    String requires = "module app { requires mpi4j.mpijava; requires mpi4j.grid; }";
    Path descriptor = Files.writeString(folder.resolve("module-info.java"), requires);
    Path main = Files.writeString(folder.resolve("Main.java"), MAIN);
    String jars = MPJ_JAR + ":" + Suite.dist().resolve("lib/mpi4j-grid.jar");
    tool("javac", "-p", jars, "-d", folder.resolve("classes"), descriptor, main);
  }

  @Test
  void aModuleGetsTheApiThatItRequiresAndTheGrid() {
    Job.Result result = run("-p", "classes", "-m", "app/app.Main", "-x").run().assertSuccess();

    String line = "2 mpi4j.mpijava mpi4j.grid [-x]";
    assertEquals(List.of(line, line), result.sortedLines(), result::toString);
  }

  @Test
  void aProgramOnTheClassPathGetsTheGrid() {
    Job.Result result = run("-cp", "classes", "app.Main").run().assertSuccess();

    assertEquals(List.of("2 null null []", "2 null null []"), result.sortedLines());
  }

  @Test
  void aProgramOnTheClassPathMayUseModulesThatRequireTheApi() {
    Job.Result result = run("-p", "classes", "--add-modules", "app", "app.Main").run();

    String line = "2 mpi4j.mpijava mpi4j.grid []";
    assertEquals(List.of(line, line), result.assertSuccess().sortedLines(), result::toString);
  }

  @Test
  void whatIsMissingIsNamed() {
    assertRefused(run("--module-path=classes", "--module=other"), "no module other in classes");
    assertRefused(run("-p", "classes", "-m", "app"), "app has no main class");
    assertRefused(run("-m", "app"), "-m needs a module path");
  }

  private static Job run(Object... words) {
    return command("mpi4j", "run", "-n", 2, List.of(words)).folder(folder);
  }
}
