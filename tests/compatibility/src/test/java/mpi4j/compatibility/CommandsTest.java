package mpi4j.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands, options and settings that 0.1.0's docs show, as a shell runs them. */
@Tag("stress")
class CommandsTest {
  @TempDir static Path folder;

  @BeforeAll
  static void compile() throws IOException {
    for (Api api : Api.values()) {
      api.compileAgainstRelease(api.programs(), folder);
    }
    Files.copy(Api.RELEASE.resolve("programs/openmpi/Sum.java"), folder.resolve("Sum.java"));
    Files.writeString(
        folder.resolve("hosts"), "# One host a line\nlocalhost slots=2 max_slots=8\n");
    Files.writeString(folder.resolve("mpijava/machines"), "localhost:2\n");
    shell("jar -cfe sum.jar Sum -C openmpi . && jar -cfe hello.jar Hello -C mpijava .");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mpi4j run -n 2 Sum.java",
        "mpi4j run -np 2 -Xmx200m -cp openmpi --api openmpi --launcher \"$MPI4J_LAUNCHER\" Sum",
        "mpi4j run -n 2 --hostfile hosts sum.jar",
        "CLASSPATH=. mpi4j run -n 2 --wdir openmpi -L --bind-to --launcher-option none Sum",
        "mpijavac -d fresh Sum.java && mpi4j run -n 2 -cp fresh Sum",
        "MPI4J_LOG=warn MPI4J_MIXED_JOB=1 MPI4J_EXIT_SECONDS=10 mpi4j run -n 2 -Dmpi4j.tmpdir=."
            + " -Dmpi4j.pin=false -Dmpi4j.checkTypes=false -Dmpi4j.maxObjectBytes=1342177280"
            + " -Dmpi4j.mpjArguments=false sum.jar"
      })
  void commandRunsTheReadmesProgram(String command) {
    Job.Result result = shell(command);
    assertEquals(List.of("rank 0: sum 1.0", "rank 1: sum 1.0"), result.sortedLines());
    assertEquals("", result.stderr());
  }

  @ParameterizedTest
  @CsvSource({
    "cd mpijava && mpjrun.sh -np 2 Hello input.dat, 4",
    "mpjrun -cp mpijava -dev multicore -dport 1 -psl 1 -mxboardnum 1 -src Hello -np 2 input.dat, 4",
    "mpjrun.sh -np 2 -dev niodev -machinesfile hosts -Xmx200m -jar hello.jar input.dat, 4",
    "java -jar \"$MPJ_HOME/lib/starter.jar\" -np 2 -wdir mpijava Hello input.dat, 4",
    "cd mpijava && prunjava 2 Hello input.dat, 1",
    "mpi4j run -n 2 -cp mpijava Hello input.dat, 1"
  })
  void commandPassesItsArgumentsToAnMpiJavaProgram(String command, int givenToMain) {
    String rest = " of 2: [input.dat] from " + givenToMain;
    assertEquals(List.of("rank 0" + rest, "rank 1" + rest), shell(command).sortedLines());
  }

  @ParameterizedTest
  @CsvSource({
    "mpi4j run -n 2 --dry-run sum.jar, openmpi/mpi.jar",
    "mpi4j run -n 1 -v sum.jar, openmpi/mpi.jar",
    "mpjrun.sh -np 2 --dry-run -jar hello.jar, -Dmpi4j.mpjArguments=true",
    "mpijavac --showme Sum.java, openmpi/mpi.jar",
    "mpi4j doctor --launcher \"$MPI4J_LAUNCHER\", libmpi"
  })
  void commandTellsWhatItUses(String command, String shown) {
    Job.Result result = shell(command);
    assertTrue(result.output().contains(shown), result::toString);
  }

  private static Job.Result shell(String command) {
    String path = Suite.dist() + "/bin:" + Suite.java().getParent() + ":" + System.getenv("PATH");
    return Job.command("/bin/sh", "-c", command)
        .folder(folder)
        .environment("PATH", path)
        .environment("JAVA_HOME", System.getProperty("java.home"))
        .environment("MPJ_HOME", Suite.dist().toString())
        .run()
        .assertSuccess();
  }
}
