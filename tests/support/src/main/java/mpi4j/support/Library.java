package mpi4j.support;

import java.util.Arrays;
import java.util.regex.Pattern;
import mpi4j.internal.Environment;
import mpi4j.internal.loader.Launcher;

/** The libraries of which docs/libraries.md states limits. */
public enum Library {
  OPEN_MPI_5("Open MPI v5"),
  MPICH_5("MPICH Version:\\s*5"),
  MVAPICH("MVAPICH"),
  INTEL("Intel");

  private static String version;

  private final Pattern start;

  Library(String start) {
    this.start = Pattern.compile(start);
  }

  /** Prints the library's name and version. */
  public static void main(String[] args) {
    System.out.println(Environment.libraryVersion());
  }

  /** Returns whether the run is on one of these. */
  public static boolean isOneOf(Library... libraries) {
    if (version == null) {
      // Only a launcher's ranks find its library.
      version =
          Launcher.role().isRank()
              ? Environment.libraryVersion()
              : Job.of(Library.class).ranks(1).run().assertSuccess().stdout();
    }
    return Arrays.stream(libraries).anyMatch(it -> it.start.matcher(version).lookingAt());
  }
}
