package mpi4j.onesided;

import java.nio.file.Path;
import mpi4j.support.Job;
import mpi4j.support.Suite;

/** The C program of this suite. */
final class Peer {
  private Peer() {}

  /** Compiles it for the MPI under test, with the compiler beside its launcher. */
  static Path compile(Path folder) {
    Path launcher = Path.of(System.getProperty("mpi4j.launcher"));
    String compiler = launcher.getFileName().toString().replaceFirst("mpirun|mpiexec", "mpicc");
    Path source = Suite.root().resolve("tests/onesided/src/test/c/peer.c");
    Path program = folder.resolve("peer");
    Job.command(launcher.resolveSibling(compiler), "-o", program, source).run().assertSuccess();
    return program;
  }
}
