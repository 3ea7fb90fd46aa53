package mpi4j.internal.loader;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The MPI library of this process.
 *
 * @param abi {@code openmpi}, {@code mpich}, or {@code abi} for the MPI 5 standard ABI
 * @param path the file
 */
public record MpiLibrary(String abi, String path) {
  private static final String STANDARD_ABI = "abi";

  /** Finds the library and opens it for all to see. */
  static MpiLibrary open() {
    Launcher launcher = Launcher.ofThisProcess();
    String family = launcher == null ? null : launcher.family();
    String named = System.getenv("MPI4J_LIBRARY");
    boolean isNamed = named != null && !named.isEmpty();
    StringBuilder tried = new StringBuilder();
    for (String name : isNamed ? List.of(named) : candidates(launcher)) {
      String[] answer = Boot.open(name, false).split("\n");
      String objection = answer.length == 1 ? answer[0] : objection(answer[0], family);
      if (objection == null) {
        Boot.open(name, true);
        return new MpiLibrary(answer[0], answer[1]);
      }
      tried.append("\n  ").append(name).append(": ").append(objection);
    }
    throw new LoadException(
        isNamed
            ? "the library that MPI4J_LIBRARY names will not do:"
                + tried
                + "\nName the libmpi that belongs to your launcher, or unset the variable."
            : "no usable MPI library was found. Tried:"
                + tried
                + "\n"
                + "Install Open MPI or MPICH, load your cluster's MPI module, or set MPI4J_LIBRARY"
                + " to the path of libmpi.",
        null);
  }

  private static String objection(String abi, String family) {
    if (family != null && !abi.equals(family) && !abi.equals(STANDARD_ABI)) {
      return "it is "
          + title(abi)
          + "'s, but the launcher is "
          + title(family)
          + "'s, so every rank would be a job of its own";
    }
    return Loader.hasBridge(abi) ? null : "this build of mpi4j has no bridge for " + title(abi);
  }

  private static String title(String abi) {
    return abi.equals(Launcher.OPEN_MPI)
        ? "Open MPI"
        : abi.equals(Launcher.MPICH) ? "MPICH" : "the standard ABI";
  }

  /** The libraries beside the launcher, then those that the system finds by name. */
  private static Set<String> candidates(Launcher parent) {
    Launcher launcher = parent != null ? parent : Launcher.onPath();
    boolean mpich = launcher != null && Launcher.MPICH.equals(launcher.family());
    List<String> sonames =
        new ArrayList<>(List.of("libmpi.so.12", "libmpich.so.12", "libmpi_abi.so.1"));
    if (!mpich || parent == null) {
      sonames.add(mpich ? sonames.size() : 0, "libmpi.so.40");
    }
    Set<String> candidates = new LinkedHashSet<>();
    if (launcher != null && launcher.executable() != null) {
      for (String soname : sonames) {
        for (String folder : List.of("../lib", "../lib64", "../lib/release")) {
          Path file = launcher.executable().resolveSibling(folder).resolve(soname).normalize();
          if (Files.exists(file)) {
            candidates.add(file.toString());
          }
        }
      }
    }
    candidates.addAll(sonames);
    return candidates;
  }
}
