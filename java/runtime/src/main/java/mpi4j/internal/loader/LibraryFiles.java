package mpi4j.internal.loader;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What MPI libraries are called, and where each MPI keeps its own. */
final class LibraryFiles {
  private static final String OPEN_MPI = "libmpi.so.40";

  /** MVAPICH 4 has the version 0, and so has a development build of Open MPI. */
  private static final String UNVERSIONED = "libmpi.so.0";

  private static final String STANDARD_ABI = "libmpi_abi.so.1";

  /** Cray has a library for each compiler. */
  private static final List<String> CRAY =
      List.of(
          "libmpi_gnu.so.12",
          "libmpi_cray.so.12",
          "libmpi_intel.so.12",
          "libmpi_aocc.so.12",
          "libmpi_amd.so.12",
          "libmpi_nvidia.so.12");

  private LibraryFiles() {}

  /** Returns the names that a family's library may have, or any library if that is null. */
  static List<String> names(String family) {
    List<String> names = new ArrayList<>();
    if (!Launcher.MPICH.equals(family)) {
      names.add(OPEN_MPI);
    }
    if (!Launcher.OPEN_MPI.equals(family)) {
      names.addAll(List.of("libmpi.so.12", "libmpich.so.12"));
    }
    names.addAll(List.of(UNVERSIONED, STANDARD_ABI));
    return names;
  }

  /** Returns the libraries of the MPI to which a launcher belongs. */
  static List<String> of(Launcher launcher) {
    List<String> names = names(launcher.family());
    // Open MPI 5 says where it is, since its PRRTE may be installed elsewhere.
    String told = Variables.first("OMPI_LIBDIR_LOC");
    if (told != null && Launcher.OPEN_MPI.equals(launcher.family())) {
      List<String> files = existing(names, List.of(Path.of(told)));
      if (!files.isEmpty()) {
        return files;
      }
    }
    List<Path> folders = new ArrayList<>();
    if (launcher.executable() != null) {
      List<String> places = new ArrayList<>(List.of("lib", "lib64", "lib/release"));
      // Debian's folder has the libraries of several MPIs, and only the family tells them apart.
      if (launcher.family() != null) {
        places.add("lib/" + Host.processor() + "-linux-gnu");
      }
      for (String place : places) {
        folders.add(launcher.executable().resolveSibling("../" + place).normalize());
      }
    }
    return existing(names, folders);
  }

  /**
   * Returns the libraries of Cray's MPI, if its module is loaded. It has no launcher of its own.
   */
  static List<String> ofCray() {
    String prefix = Variables.first("CRAY_MPICH_DIR");
    return prefix == null ? List.of() : existing(CRAY, List.of(Path.of(prefix, "lib")));
  }

  private static List<String> existing(List<String> names, List<Path> folders) {
    List<String> files = new ArrayList<>();
    for (String name : names) {
      for (Path folder : folders) {
        if (folder.resolve(name).toFile().exists()) {
          files.add(folder.resolve(name).toString());
        }
      }
    }
    return files;
  }
}
