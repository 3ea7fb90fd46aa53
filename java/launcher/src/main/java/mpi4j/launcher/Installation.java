package mpi4j.launcher;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where the distribution and the JDK keep their files. */
final class Installation {
  private Installation() {}

  /** Returns the jar that holds the commands. */
  static Path starter() {
    var location = Installation.class.getProtectionDomain().getCodeSource().getLocation();
    return Path.of(URI.create(location.toString()));
  }

  /** Returns a file of the distribution's {@code lib} folder. */
  static Path library(String name) throws IOException {
    return existing(starter().resolveSibling(name), "the distribution is incomplete");
  }

  /** Returns the grid's jar. A distribution may be shipped without it. */
  static Path grid() {
    return starter().resolveSibling("mpi4j-grid.jar");
  }

  /** Returns a program of the JDK that runs this command. */
  static Path jdkTool(String name) throws IOException {
    return existing(
        Path.of(System.getProperty("java.home"), "bin", name), "set JAVA_HOME to a full JDK");
  }

  static String version() {
    return Installation.class.getPackage().getImplementationVersion();
  }

  private static Path existing(Path file, String advice) throws IOException {
    if (!Files.exists(file)) {
      throw new IOException("there is no " + file + ": " + advice);
    }
    return file;
  }
}
