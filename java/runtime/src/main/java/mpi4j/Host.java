package mpi4j;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Facts of the machine that need no MPI. */
public final class Host {
  private Host() {}

  /** Returns the host's online cores, also when a launcher has bound this process to one. */
  public static int cores() {
    int cores = 0;
    try {
      for (String range :
          Files.readString(Path.of("/sys/devices/system/cpu/online")).trim().split(",")) {
        String[] ends = range.split("-");
        cores += Integer.parseInt(ends[ends.length - 1]) - Integer.parseInt(ends[0]) + 1;
      }
    } catch (IOException noSysfs) {
      return Runtime.getRuntime().availableProcessors();
    }
    return cores;
  }
}
