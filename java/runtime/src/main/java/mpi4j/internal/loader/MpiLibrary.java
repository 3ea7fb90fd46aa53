package mpi4j.internal.loader;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The MPI library of this process.
 *
 * @param abi {@code openmpi}, {@code mpich}, or {@code abi} for the MPI 5 standard ABI
 * @param path the file
 */
public record MpiLibrary(String abi, String path) {
  static final String VARIABLE = "MPI4J_LIBRARY";

  private static final String STANDARD_ABI = "abi";
  private static final String CURE = "set " + VARIABLE + " to the path of libmpi.";

  /** Finds the library and opens it for all to see. */
  static MpiLibrary open() {
    Launcher parent = Launcher.ofThisProcess();
    Attempts attempts = new Attempts(parent == null ? null : parent.family());
    String named = Variables.first(VARIABLE);
    if (named != null) {
      return attempts.require(
          List.of(named),
          "the library that " + VARIABLE + " names will not do:",
          "Name the libmpi that belongs to your launcher, or unset the variable.");
    }
    if (parent == null && EmbeddedMpich.NAME.equals(Mpiexec.named())) {
      return embedded(attempts);
    }
    List<Launcher> launchers = parent != null ? List.of(parent) : machinesLaunchers();
    List<String> own = parent == null ? LibraryFiles.ofCray() : List.of();
    for (Launcher launcher : launchers) {
      own = own.isEmpty() ? LibraryFiles.of(launcher) : own;
    }
    if (!own.isEmpty()) {
      return attempts.require(
          own, "the library of your MPI will not do:", "Repair that MPI, or " + CURE);
    }

    MpiLibrary found = attempts.first(LibraryFiles.names(attempts.family));
    if (found == null) {
      return launchers.isEmpty() ? embedded(attempts) : attempts.none("");
    }
    if (parent != null && "0".equals(Launcher.givenRank())) {
      System.err.printf(
          "mpi4j: found no MPI library beside the launcher%s, and took %s. To choose, %s%n",
          parent.executable() == null ? "" : " " + parent.executable(), found.path, CURE);
    }
    return found;
  }

  /**
   * The launchers whose MPI a process takes if none of them has started it, as under {@code srun}.
   * The one that the user names may be {@code srun} itself, or a script, and have no MPI.
   */
  private static List<Launcher> machinesLaunchers() {
    String named = Mpiexec.named();
    List<Launcher> launchers = new ArrayList<>();
    for (List<String> names :
        List.of(named == null ? List.<String>of() : List.of(named), Mpiexec.USUAL_NAMES)) {
      Path executable = Mpiexec.locate(names);
      try {
        if (executable != null) {
          launchers.add(Launcher.at(executable));
        }
      } catch (IOException gone) {
        // It counts as missing.
      }
    }
    return launchers;
  }

  private static MpiLibrary embedded(Attempts attempts) {
    try {
      Path file = EmbeddedMpich.unpack().resolve("lib/libmpi.so.12");
      MpiLibrary found = attempts.first(List.of(file.toString()));
      return found != null ? found : attempts.none("");
    } catch (IOException refused) {
      return attempts.none(refused.getMessage() + " ");
    }
  }

  private static String title(String abi) {
    return abi.equals(Launcher.OPEN_MPI)
        ? "Open MPI"
        : abi.equals(Launcher.MPICH) ? "MPICH" : "the standard ABI";
  }

  /** Opens libraries in turn, and remembers what was wrong with each. */
  private static final class Attempts {
    /** That of the launcher which has started this process, or null. */
    final String family;

    private final StringBuilder tried = new StringBuilder();

    Attempts(String family) {
      this.family = family;
    }

    /** Returns the first that will do, or null. */
    MpiLibrary first(List<String> names) {
      for (String name : names) {
        if (name.contains("/") && EmbeddedMpich.has(Path.of(name))) {
          Boot.prepareEmbedded();
        }
        String[] answer = Boot.open(name, false).split("\n");
        String objection = answer.length == 1 ? answer[0] : objection(answer[0]);
        if (objection == null) {
          Boot.open(name, true);
          return new MpiLibrary(answer[0], answer[1]);
        }
        tried.append("\n  ").append(name).append(": ").append(objection);
      }
      return null;
    }

    MpiLibrary require(List<String> names, String failure, String cure) {
      MpiLibrary found = first(names);
      if (found == null) {
        throw new LoadException(failure + tried + "\n" + cure, null);
      }
      return found;
    }

    MpiLibrary none(String remark) {
      return require(
          List.of(),
          "no usable MPI library was found." + (tried.isEmpty() ? "" : " Tried:"),
          remark + "Install Open MPI or MPICH, load your cluster's MPI module, or " + CURE);
    }

    private String objection(String abi) {
      if (family != null && !abi.equals(family) && !abi.equals(STANDARD_ABI)) {
        return "it is "
            + title(abi)
            + "'s, but the launcher is "
            + title(family)
            + "'s, so every rank would be a job of its own";
      }
      return Loader.hasBridge(abi) ? null : "this build of mpi4j has no bridge for " + title(abi);
    }
  }
}
