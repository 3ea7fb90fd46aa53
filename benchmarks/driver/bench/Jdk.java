package bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A JDK on which ranks run. */
record Jdk(Path home, int version) {
  static Jdk at(String home) throws IOException {
    Path release = Path.of(home, "release");
    if (!Files.exists(release)) {
      throw new IllegalArgumentException(
          "jdks has '" + home + "', which is neither a JDK's folder nor an installed version");
    }
    String version = Files.readString(release).replaceAll("(?s).*JAVA_VERSION=\"(\\d+).*", "$1");
    return new Jdk(Path.of(home), Integer.parseInt(version));
  }
}
