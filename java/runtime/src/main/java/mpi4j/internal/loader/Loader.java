package mpi4j.internal.loader;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;

/** Loads the boot library, then libmpi, then the bridge for its ABI. */
public final class Loader {
  /** The system property that names where native files are unpacked. */
  public static final String TMPDIR = "mpi4j.tmpdir";

  static final FileAttribute<?> OWNER_ONLY =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));

  private static MpiLibrary library;
  private static boolean booted;

  private Loader() {}

  /** Loads the libraries, unless they are loaded, and returns which MPI it is. */
  public static synchronized MpiLibrary load() {
    if (library == null) {
      // The hyphen keeps the folder from counting as a package, which two modules cannot share.
      if (find("api-jar/mpijava.txt") != null && find("api-jar/openmpi.txt") != null) {
        throw new LoadException(
            "both of mpi4j's APIs are on the class path, and each is package mpi: keep either"
                + " mpi4j-mpijava (mpj.jar) or mpi4j-openmpi (mpi.jar), and remove the other",
            null);
      }
      loadBoot();
      MpiLibrary found = MpiLibrary.open();
      unpackAndLoad(found.abi());
      library = found;
    }
    return library;
  }

  /** Loads the boot library alone, unless it is loaded. */
  public static synchronized void loadBoot() {
    if (!booted) {
      unpackAndLoad("boot");
      booted = true;
    }
  }

  static boolean hasBridge(String abi) {
    return find(resource(abi)) != null;
  }

  /** Asks the class loader, since on the module path a class finds only its own jar's files. */
  static URL find(String resource) {
    return Loader.class.getClassLoader().getResource("mpi4j/" + resource);
  }

  private static String resource(String name) {
    return "native/" + Host.platform() + "/libmpi4j_" + name + ".so";
  }

  /**
   * Loads one of mpi4j's native libraries from its jar. Each process unpacks into a new folder that
   * only its user can enter, and removes it again.
   */
  public static void unpackAndLoad(String name) {
    URL source = find(resource(name));
    if (source == null) {
      throw new LoadException(
          "this build of mpi4j has no " + resource(name) + ": build it on this machine", null);
    }
    Path parent = temporaryFolder();
    try (InputStream packed = source.openStream()) {
      Path folder = createPrivateFolder(parent.toAbsolutePath());
      Path file = folder.resolve("libmpi4j_" + name + ".so");
      try {
        // Files.copy would add the start-up of channels to ours.
        try (OutputStream unpacked = new FileOutputStream(file.toFile())) {
          packed.transferTo(unpacked);
        }
        System.load(file.toString());
      } finally {
        // On NFS a loaded file lingers under another name, so failure here is no error.
        file.toFile().delete();
        folder.toFile().delete();
      }
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new LoadException(
          "cannot load mpi4j's native library from "
              + parent
              + " ("
              + e
              + "). If that folder is full, read-only or mounted noexec, name another with"
              + " -Dmpi4j.tmpdir=FOLDER",
          e);
    }
  }

  static Path temporaryFolder() {
    return Path.of(System.getProperty(TMPDIR, System.getProperty("java.io.tmpdir")));
  }

  /** {@code Files.createTempDirectory} would add the start-up of {@code SecureRandom} to ours. */
  private static Path createPrivateFolder(Path parent) throws IOException {
    while (true) {
      try {
        return Files.createDirectory(parent.resolve("mpi4j-" + System.nanoTime()), OWNER_ONLY);
      } catch (FileAlreadyExistsException taken) {
        Thread.onSpinWait();
      }
    }
  }
}
