package mpi4j.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import mpi4j.internal.loader.Mpiexec;
import org.opentest4j.TestAbortedException;

/** The facts of this run of a suite, as gradle/suite.gradle tells them. Ranks know them too. */
public final class Suite {
  private Suite() {}

  /** Returns the root of the checkout. */
  public static Path root() {
    return Path.of(property("root"));
  }

  /** Returns build/dist, which is up to date. */
  public static Path dist() {
    return Path.of(property("dist"));
  }

  /** Returns the name of the run's MPI: openmpi, mpich, or one that a Gradle property has added. */
  public static String mpi() {
    return property("mpi");
  }

  /** Returns the run's launcher. A rank of the embedded MPICH is refused it. */
  public static Mpiexec launcher() {
    try {
      return Mpiexec.find();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Compiles a suite's peer.c for the run's MPI, with the mpicc beside its launcher. A library that
   * comes without one has MPICH's ABI, and takes its headers.
   */
  public static Path compileC(String suite, Path folder) {
    Path launcher = launcher().executable();
    boolean standardAbi = System.getenv().getOrDefault("MPI4J_LIBRARY", "").contains("libmpi_abi");
    String compiler =
        launcher
            .getFileName()
            .toString()
            .replaceFirst("mpirun|mpiexec", standardAbi ? "mpicc_abi" : "mpicc");
    Path program = folder.resolve("peer");
    Path source = root().resolve("tests/" + suite + "/src/test/c/peer.c");
    // conda-forge's mpicc leaves it to its own compiler to say where the library is.
    String library = "-Wl,-rpath," + launcher.resolveSibling("../lib");
    if (Files.exists(launcher.resolveSibling(compiler))) {
      Job.command(launcher.resolveSibling(compiler), library, "-o", program, source)
          .run()
          .assertSuccess();
    } else {
      Job search = Job.command(root().resolve("tools/find-mpi"), "headers", "mpich");
      String headers = "-I" + search.run().assertSuccess().stdout().strip();
      Path file = launcher.resolveSibling("../lib/libmpi.so.12");
      Job.command("cc", headers, library, "-o", program, source, file).run().assertSuccess();
    }
    return program;
  }

  /** Returns whether the run is on any version of Open MPI. */
  public static boolean isOpenMpi() {
    return launcher().isOpenMpi();
  }

  /** Returns whether the run is on Open MPI with this layer for messages, such as ob1 or ucx. */
  public static boolean hasPml(String name) {
    return name.equals(System.getenv("OMPI_MCA_pml")) && isOpenMpi();
  }

  /** Returns whether this JVM runs under {@code -Xcheck:jni}. */
  public static boolean checksJni() {
    return ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-Xcheck:jni");
  }

  /** Returns the {@code java} program of this JVM. */
  public static Path java() {
    return Path.of(System.getProperty("java.home"), "bin", "java");
  }

  /**
   * Returns the home of a JDK: the one that {@code -PjdkNN} names, this one, or one that
   * tools/find-jdk finds. Without any, it skips the test.
   */
  public static Path jdk(int release) {
    String named = System.getProperty("mpi4j.test.jdk" + release, "");
    if (!named.isEmpty()) {
      return Path.of(named);
    }
    if (Runtime.version().feature() == release) {
      return Path.of(System.getProperty("java.home"));
    }
    Job.Result search = Job.command(root().resolve("tools/find-jdk"), release).run();
    if (search.status() != 0) {
      throw new TestAbortedException("found no JDK " + release + ": name one with -Pjdk" + release);
    }
    return Path.of(search.stdout().strip());
  }

  static String property(String name) {
    String key = "mpi4j.test." + name;
    return Objects.requireNonNull(System.getProperty(key), key + " is unset: run this from Gradle");
  }
}
