package mpi4j.launcher;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import mpi4j.support.Job;
import mpi4j.support.Suite;

/** Runs the commands of the distribution as a user does, and reads what the ranks report. */
final class Commands {
  /** The compiled programs for the mpiJava API. */
  static final Path PROGRAMS = Path.of(System.getProperty("mpi4j.test.programs"));

  static final Path SOURCES = Suite.root().resolve("tests/launcher/programs");
  static final Path MPJ_JAR = Suite.dist().resolve("lib/mpj.jar");
  static final int CORES = Runtime.getRuntime().availableProcessors();

  private Commands() {}

  /** Returns a command of {@code bin}, or any by its full path, in the folder of the programs. */
  static Job command(Object name, Object... words) {
    List<Object> line = new ArrayList<>();
    line.add(Suite.dist().resolve("bin").resolve(name.toString()));
    Arrays.stream(words).flatMap(Commands::flatten).forEach(line::add);
    Job job = Job.command(line).folder(PROGRAMS).timeoutSeconds(40);
    Stream.of("CLASSPATH", "SLURM_JOB_ID", "SLURM_JOBID", "SLURM_NTASKS")
        .forEach(variable -> job.environment(variable, null));
    return job.environment("JAVA_HOME", System.getProperty("java.home"));
  }

  /** Returns a plain {@code java} command with the mpiJava API and the programs. */
  static List<Object> java(Object... words) {
    return List.of(Suite.java(), "-XX:TieredStopAtLevel=1", "-cp", MPJ_JAR + ":.", List.of(words));
  }

  /** A list among the words of a command stands for its items. */
  private static Stream<?> flatten(Object word) {
    return word instanceof List<?> several
        ? several.stream().flatMap(Commands::flatten)
        : Stream.of(word);
  }

  /** Asserts that a rank printed the line {@code RANK name=value}. */
  static void assertReported(Job.Result result, int rank, String name, Object value) {
    String start = rank + " " + name + "=";
    List<String> lines = result.stdout().lines().filter(line -> line.startsWith(start)).toList();
    assertEquals(List.of(start + value), lines, result::toString);
  }

  static void assertAllReported(Job.Result result, int ranks, String name, Object value) {
    for (int rank = 0; rank < ranks; rank++) {
      assertReported(result, rank, name, value);
    }
  }

  static void assertContains(String text, String part) {
    assertTrue(text.contains(part), () -> "'" + part + "' is not in: " + text);
  }

  /** Asserts that a command starts nothing, and says why in one line. */
  static void assertRefused(Job job, String reason) {
    Job.Result result = job.run();
    assertEquals(2, result.status(), result::toString);
    assertEquals(1, result.output().lines().count(), result::toString);
    assertContains(result.stderr(), reason);
  }

  /** Runs a tool of the JDK, such as javac or jar. */
  static void tool(String name, Object... words) {
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output);
    String[] args = Arrays.stream(words).map(String::valueOf).toArray(String[]::new);
    assertEquals(0, ToolProvider.findFirst(name).get().run(writer, writer, args), output::toString);
  }

  static void copyFolder(Path source, Path target) throws IOException {
    try (Stream<Path> files = Files.walk(source)) {
      for (Path file : files.toList()) {
        Files.copy(file, target.resolve(source.relativize(file)));
      }
    }
  }
}
