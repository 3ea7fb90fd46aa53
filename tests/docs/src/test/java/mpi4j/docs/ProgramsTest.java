package mpi4j.docs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A Java block that declares a class at its margin is a program, and must fit one of the APIs. */
class ProgramsTest {
  private static final String CLASS = "(?m)^(?:(?:public|final|abstract) )*class (\\w+)";
  private static final List<String> APIS = List.of("openmpi/mpi.jar", "mpj.jar");

  @TempDir Path folder;

  record Program(Page page, String name, String source) {
    static Optional<Program> in(Page page, String block) {
      return Page.matches(CLASS, block).findFirst().map(name -> new Program(page, name, block));
    }

    @Override
    public String toString() {
      return name + " in " + page;
    }
  }

  static Stream<Program> programs() throws IOException {
    return Page.all().stream().flatMap(ProgramsTest::programsOf);
  }

  private static Stream<Program> programsOf(Page page) {
    return page.javaBlocks().flatMap(block -> Program.in(page, block).stream());
  }

  @ParameterizedTest
  @MethodSource("programs")
  void programCompiles(Program program) throws IOException {
    // It may use the other programs of its page.
    for (Program other : programsOf(program.page).toList()) {
      write(other);
    }
    Path source = write(program);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    for (String api : APIS) {
      String[] options = {
        "--release", "17", "-proc:none", "-cp", classPath(api) + ":" + folder, source.toString()
      };
      if (ToolProvider.getSystemJavaCompiler().run(null, errors, errors, options) == 0) {
        return;
      }
    }
    fail(program + " compiles against neither of " + APIS + ":\n" + errors);
  }

  @Test
  void readmeProgramRunsFromItsSourceOnTheDistributedJar() throws IOException {
    Path source = write(programsOf(Page.named("README.md")).findFirst().orElseThrow());
    Job.Result result =
        Job.command(Suite.java(), "-cp", jar(APIS.get(0)), source).ranks(2).run().assertSuccess();
    assertEquals(List.of("rank 0: sum 1.0", "rank 1: sum 1.0"), result.sortedLines());
  }

  private Path write(Program program) throws IOException {
    return Files.writeString(folder.resolve(program.name + ".java"), program.source);
  }

  /** Returns an API, the modules that go with either, and JUnit. */
  private static String classPath(String api) {
    List<String> jars =
        new ArrayList<>(List.of(jar(api), jar("mpi4j-junit.jar"), jar("mpi4j-grid.jar")));
    Stream.of(System.getProperty("java.class.path").split(":"))
        .filter(entry -> entry.matches(".*/(junit-(jupiter|platform)|apiguardian|opentest4j)[^/]*"))
        .forEach(jars::add);
    return String.join(":", jars);
  }

  private static String jar(String name) {
    return Suite.dist().resolve("lib").resolve(name).toString();
  }
}
