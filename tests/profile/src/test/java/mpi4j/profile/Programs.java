package mpi4j.profile;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi4j.support.Job;
import mpi4j.support.Suite;

/** The planted programs of an API. */
enum Programs {
  MPIJAVA("mpijava", "mpj.jar"),
  OPENMPI("openmpi", "openmpi/mpi.jar");

  private final String name;
  private final String jar;

  Programs(String name, String jar) {
    this.name = name;
    this.jar = jar;
  }

  String classes() {
    return System.getProperty("mpi4j.test.classes." + name);
  }

  String classPath() {
    return Suite.dist().resolve("lib").resolve(jar) + ":" + classes();
  }

  /** Returns a job that runs in a folder, and makes no profile. */
  Job plain(Path folder, String program, String... arguments) {
    return Job.of("planted." + program, arguments).classPath(classPath()).folder(folder);
  }

  /** Returns a job that leaves its profile in the default place below a folder. */
  Job profiled(Path folder, String program, String... arguments) {
    return plain(folder, program, arguments).jvmOptions("-Dmpi4j.profile");
  }

  /** Returns the line of {@code Faults} that ends in a comment, as a profile gives it. */
  String line(String comment) throws IOException {
    Path source = Suite.root().resolve("tests/profile/src/" + name + "/java/planted/Faults.java");
    List<String> lines = Files.readAllLines(source);
    String marked = lines.stream().filter(it -> it.endsWith("// " + comment)).findAny().get();
    return "Faults.java:" + (lines.indexOf(marked) + 1);
  }
}
