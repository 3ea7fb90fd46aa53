package mpi4j.internal.loader;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The MPICH of the artifact {@code mpi4j-mpich}, for a machine that has no MPI. */
public final class EmbeddedMpich {
  /** What a user gives as the launcher to have this MPICH whatever the machine has. */
  public static final String NAME = "embedded";

  private static final String RESOURCES = "embedded-mpich/" + Host.platform() + "/";

  /** A file that no other MPI has. */
  private static final String OWN_FILE = "bin/libmpi4j_loopback.so";

  /** The service by which the artifact's module gets resolved, so that its files can be found. */
  public interface Carrier {}

  private EmbeddedMpich() {}

  /** Returns whether a library or a launcher is the embedded one. */
  static boolean has(Path file) {
    return Files.exists(file.resolveSibling("../" + OWN_FILE));
  }

  /**
   * Returns the folder with its {@code bin} and {@code lib}, unpacked.
   *
   * @throws IOException if it may not or cannot be used, with a sentence that says why
   */
  static Path unpack() throws IOException {
    Scheduler scheduler = Scheduler.current();
    if (scheduler != null) {
      throw refusal("it runs on one host, and this is an allocation of " + scheduler);
    } else if (Launcher.role() != Launcher.Role.NONE) {
      throw refusal("another launcher has started this process");
    }
    URL index = Loader.find(RESOURCES + "files.txt");
    if (index == null) {
      throw refusal("the class path has no mpi4j-mpich for " + Host.platform());
    }
    List<String> lines;
    try (InputStream text = index.openStream()) {
      lines = new String(text.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
    }
    Map<String, Long> sizes = new LinkedHashMap<>();
    for (String line : lines.subList(1, lines.size())) {
      String[] fields = line.split(" ", 2);
      sizes.put(fields[1], Long.valueOf(fields[0]));
    }
    try {
      return new CachedFolder(lines.get(0), RESOURCES, sizes).unpack();
    } catch (IOException e) {
      throw refusal(e.getMessage());
    }
  }

  private static IOException refusal(String reason) {
    return new IOException("The embedded MPICH cannot be used: " + reason + ".");
  }
}
