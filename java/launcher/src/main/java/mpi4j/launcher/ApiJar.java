package mpi4j.launcher;

import java.io.IOException;
import java.nio.file.Path;

/** The two APIs. Both are package {@code mpi}, so a program gets one of them. */
enum ApiJar {
  MPIJAVA("mpijava", "mpj.jar"),
  OPENMPI("openmpi", "openmpi/mpi.jar");

  private final String key;
  private final String file;

  ApiJar(String key, String file) {
    this.key = key;
    this.file = file;
  }

  static ApiJar named(String key) {
    for (ApiJar api : values()) {
      if (api.key.equalsIgnoreCase(key)) {
        return api;
      }
    }
    throw new UsageException("the API must be mpijava or openmpi, but is '" + key + "'");
  }

  Path path() throws IOException {
    return Installation.library(file);
  }

  String module() {
    return "mpi4j." + key;
  }

  /** Returns the resource by which this API shows that it is on a class path. */
  String marker() {
    return "mpi4j/api-jar/" + key + ".txt";
  }
}
