package mpi4j.internal.loader;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * An MPI launcher with which to start ranks.
 *
 * @param executable its path, with links kept, since launchers act by the name that they are run as
 * @param isOpenMpi whether it takes Open MPI's options, and not those of MPICH's Hydra
 * @param reason why it was chosen
 */
public record Mpiexec(Path executable, boolean isOpenMpi, String reason) {
  /** The system property that names the launcher. */
  public static final String PROPERTY = "mpi4j.launcher";

  static final List<String> USUAL_NAMES = List.of("mpiexec", "mpirun");

  private static final String VARIABLE = "MPI4J_LAUNCHER";

  /**
   * Returns the launcher that {@code -Dmpi4j.launcher} or {@code MPI4J_LAUNCHER} names, else the
   * first on the path, else that of the embedded MPICH.
   *
   * @throws IOException if there is none, with a message that says what to do
   */
  public static Mpiexec find() throws IOException {
    String named = named();
    String byName = "the option --launcher, -D" + PROPERTY + " or " + VARIABLE + " names it";
    if (EmbeddedMpich.NAME.equals(named)) {
      return embedded(byName);
    }
    Path own = locate(named != null ? List.of(named) : USUAL_NAMES);
    if (own != null) {
      boolean isOpenMpi = Launcher.OPEN_MPI.equals(Launcher.at(own).family());
      String reason = named != null ? byName : own.getFileName() + " is on PATH";
      return new Mpiexec(own, isOpenMpi, reason);
    }
    String missing =
        "cannot find the MPI launcher "
            + (named != null ? named : "mpiexec or mpirun")
            + ": install Open MPI or MPICH, load your cluster's MPI module, or name a launcher in "
            + VARIABLE;
    if (named != null || Variables.first(MpiLibrary.VARIABLE) != null) {
      throw new IOException(missing);
    } else if (!LibraryFiles.ofCray().isEmpty()) {
      throw new IOException("Cray's MPI has no mpiexec here: start this command with srun");
    }
    try {
      return embedded("neither mpiexec nor mpirun is on PATH");
    } catch (IOException refused) {
      throw new IOException(missing + ". " + refused.getMessage(), refused);
    }
  }

  /** Returns what the user has given as the launcher, or null. */
  static String named() {
    String named = System.getProperty(PROPERTY, System.getenv(VARIABLE));
    if (named == null || named.isEmpty()) {
      return null;
    }
    return named.equalsIgnoreCase(EmbeddedMpich.NAME) ? EmbeddedMpich.NAME : named;
  }

  /** Returns the first of these programs, by its path or on {@code PATH}, or null. */
  static Path locate(List<String> names) {
    for (String name : names) {
      for (String folder : System.getenv().getOrDefault("PATH", "").split(":")) {
        Path file = (name.contains("/") ? Path.of(name) : Path.of(folder, name)).toAbsolutePath();
        if (Files.isRegularFile(file) && Files.isExecutable(file)) {
          return file;
        }
      }
    }
    return null;
  }

  private static Mpiexec embedded(String reason) throws IOException {
    return new Mpiexec(EmbeddedMpich.unpack().resolve("bin/mpiexec"), false, reason);
  }

  /** Returns whether this is the launcher of the embedded MPICH, which knows only this host. */
  public boolean isEmbedded() {
    return EmbeddedMpich.has(executable);
  }

  /** Returns the start of a command for so many ranks, also for root and beyond the cores. */
  public List<String> command(int ranks) {
    List<String> command =
        new ArrayList<>(List.of(executable.toString(), "-n", Integer.toString(ranks)));
    if (isOpenMpi) {
      command.addAll(List.of("--oversubscribe", "--allow-run-as-root"));
    }
    return command;
  }

  /** Returns the options that put so many ranks on each host. */
  public List<String> placing(Map<String, Integer> ranksByHost) throws IOException {
    List<String> hosts = new ArrayList<>();
    ranksByHost.forEach((host, ranks) -> hosts.add(host + ":" + ranks));
    if (isIntels()) {
      // It heeds the numbers only in a file.
      Path file = Files.write(Files.createTempFile("mpi4j-", ".hosts"), hosts);
      file.toFile().deleteOnExit();
      return List.of("-machinefile", file.toString());
    }
    return List.of(isOpenMpi ? "--host" : "-hosts", String.join(",", hosts));
  }

  /** Returns the options that let a rank's threads use all of its host's cores, as Hydra does. */
  public List<String> unbound() {
    if (isOpenMpi) {
      return List.of("--bind-to", "none");
    }
    return isIntels() ? List.of("-genv", "I_MPI_PIN", "0") : List.of();
  }

  /** Returns the options that take environment variables to other hosts. Hydra takes them all. */
  public List<String> exporting(List<String> variables) {
    return isOpenMpi
        ? variables.stream().flatMap(name -> List.of("-x", name).stream()).toList()
        : List.of();
  }

  /** Returns whether this is the launcher of Intel MPI. */
  public boolean isIntels() {
    return Files.exists(executable.resolveSibling("hydra_bstrap_proxy"));
  }
}
