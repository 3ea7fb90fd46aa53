package bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An MPI library, and how two ranks on shared memory are started with it, each on its own core. */
enum Mpi {
  OPENMPI("Open MPI", "--allow-run-as-root", "--mca", "btl", "self,vader"),
  MPICH("MPICH", "-bind-to", "core", "-genv", "UCX_TLS", "self,sm");

  final String title;
  private final List<String> flags;

  Mpi(String title, String... flags) {
    this.title = title;
    this.flags = List.of(flags);
  }

  boolean isInstalled() {
    return !launcher().toString().isEmpty();
  }

  Path launcher() {
    return Path.of(Jobs.property("launcher." + Options.name(this)));
  }

  Path compiler() {
    String launcher = launcher().getFileName().toString();
    return launcher().resolveSibling(launcher.replaceFirst("mpiexec|mpirun", "mpicc"));
  }

  /** Returns a new command, to which the program is still to be added. */
  List<String> command() {
    return command(2);
  }

  List<String> command(int ranks) {
    List<String> command = new ArrayList<>(List.of(launcher().toString(), "-n", "" + ranks));
    command.addAll(flags);
    return command;
  }
}
