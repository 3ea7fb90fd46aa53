package mpi4j.compatibility;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import mpi4j.support.Suite;

/** One of the two APIs, as 0.1.0 had it and as today's jars have it. */
enum Api {
  MPIJAVA("mpj.jar"),
  OPENMPI("openmpi/mpi.jar");

  static final Path RELEASE = Suite.root().resolve("tests/compatibility/0.1.0");
  static final String JUNIT = System.getProperty("path.console");

  private final String jar;

  Api(String jar) {
    this.jar = jar;
  }

  /** Returns today's jars, by the names that the docs of 0.1.0 give them. */
  List<Path> jars() {
    return Stream.of(jar, "mpi4j-grid.jar", "mpi4j-junit.jar")
        .map(Suite.dist().resolve("lib")::resolve)
        .toList();
  }

  /** Returns a class path of today's jars and a folder. */
  String classPath(Path classes) {
    return jars().stream().map(Path::toString).collect(joining(":")) + ":" + classes;
  }

  /** Returns the classes of 0.1.0 that go with this API. */
  List<Listing> listings() throws IOException {
    List<String> lines = new ArrayList<>(Files.readAllLines(RELEASE.resolve(this + ".txt")));
    lines.addAll(Files.readAllLines(RELEASE.resolve("common.txt")));
    return Listing.parse(lines);
  }

  /** Returns the programs from the docs of 0.1.0. */
  List<Path> programs() throws IOException {
    try (Stream<Path> own = Files.list(RELEASE.resolve("programs/" + this));
        Stream<Path> both = Files.list(RELEASE.resolve("programs/both"))) {
      return Stream.concat(own, both).toList();
    }
  }

  /** Compiles against 0.1.0, within a folder. Returns where the class files are. */
  Path compileAgainstRelease(List<Path> sources, Path folder) throws IOException {
    Path stubs = folder.resolve(this + "-stubs");
    Path classes = folder.resolve(toString());
    Stubs.write(listings(), stubs);
    compile(sources, "-cp", stubs + ":" + JUNIT, "-d", classes);
    return classes;
  }

  static void compile(List<Path> sources, Object... options) {
    String[] words =
        Stream.of(List.of("-proc:none"), List.of(options), sources)
            .flatMap(List::stream)
            .map(Object::toString)
            .toArray(String[]::new);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, words);
    assertEquals(0, status, errors::toString);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
