package mpi4j.internal.loader;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Facts of the machine that need no MPI. */
public final class Host {
  /** The charset of commands and of files' names. */
  public static final Charset CHARSET = Charset.forName(System.getProperty("native.encoding"));

  private Host() {}

  /** Returns the system and the processor, as in {@code linux-x86_64}. */
  static String platform() {
    return System.getProperty("os.name").toLowerCase(Locale.ROOT) + "-" + processor();
  }

  static String processor() {
    return System.getProperty("os.arch").replace("amd64", "x86_64");
  }

  /** Returns the host's name, without asking a name server. */
  public static String name() throws IOException {
    return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
  }

  /** Returns the host's online cores, also when a launcher has bound this process to one. */
  public static int cores() {
    try {
      return cpus(Files.readString(Path.of("/sys/devices/system/cpu/online"))).size();
    } catch (IOException noSysfs) {
      return Runtime.getRuntime().availableProcessors();
    }
  }

  /** Returns the CPUs in one of Linux's lists, such as {@code 0-3,8}. */
  public static List<Integer> cpus(String list) {
    List<Integer> cpus = new ArrayList<>();
    for (String range : list.isBlank() ? new String[0] : list.trim().split(",")) {
      String[] ends = range.split("-");
      int last = Integer.parseInt(ends[ends.length - 1]);
      for (int cpu = Integer.parseInt(ends[0]); cpu <= last; cpu++) {
        cpus.add(cpu);
      }
    }
    return cpus;
  }
}
