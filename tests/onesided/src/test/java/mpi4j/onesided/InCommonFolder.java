package mpi4j.onesided;

import static mpi.MPI.COMM_WORLD;
import static mpi4j.onesided.Checks.rank;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import mpi.File;
import mpi.MPI;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a folder that all its ranks share, and the name of a file in it. */
abstract class InCommonFolder {
  static final int READ_WRITE = MPI.MODE_RDWR | MPI.MODE_CREATE;

  Path folder;
  String name;

  @BeforeEach
  void createFolder() throws IOException {
    String own = rank() == 0 ? Files.createTempDirectory("io").toString() : "";
    folder = Path.of(COMM_WORLD.bcastObject(own, 0));
    name = folder.resolve("data").toString();
  }

  @AfterEach
  void removeFolder() throws IOException {
    COMM_WORLD.barrier();
    if (rank() == 0) {
      try (Stream<Path> all = Files.walk(folder)) {
        all.sorted(Comparator.reverseOrder()).forEach(it -> it.toFile().delete());
      }
    }
  }

  File open() {
    return new File(COMM_WORLD, name, READ_WRITE);
  }

  /** Returns what the file holds once all ranks have come here. */
  byte[] bytes() throws IOException {
    COMM_WORLD.barrier();
    byte[] bytes = Files.readAllBytes(Path.of(name));
    COMM_WORLD.barrier();
    return bytes;
  }
}
