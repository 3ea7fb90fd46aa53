package mpi4j.topology;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reading a thread's place from what Linux tells, for machines that the tests do not run on. */
class PlacementTest {
  @TempDir Path root;

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text + "\n");
  }

  /** Two sockets, each with the cores 0 and 8, each with two threads: CPUs n and n + 4. */
  private Placement onTwoSockets(int cpu, String allowed) throws IOException {
    write("proc/thread-self/stat", "7 (a) b) R" + " 0".repeat(35) + " " + cpu + " 0 0");
    write("proc/thread-self/status", "Name:\ta\nCpus_allowed_list:\t" + allowed);
    write("sys/devices/system/cpu/online", "0-3,4-7");
    for (int each = 0; each < 8; each++) {
      String folder = "sys/devices/system/cpu/cpu" + each;
      write(folder + "/topology/physical_package_id", "" + each / 2 % 2);
      write(folder + "/topology/core_id", "" + each % 2 * 8);
      write(folder + "/node" + (10 + each / 2 % 2), "");
    }
    return Placement.read(root);
  }

  @Test
  void coresAreNumberedWithoutGapsOverTheSockets() throws IOException {
    assertEquals(new Placement(1, 1, 0, 10, true), onTwoSockets(1, "1"));
    assertEquals(new Placement(2, 2, 1, 11, true), onTwoSockets(2, "2"));
    assertEquals(new Placement(7, 3, 1, 11, true), onTwoSockets(7, "7"));
  }

  @Test
  void aThreadIsConfinedIfAllItsCpusAreOfOneCore() throws IOException {
    assertTrue(onTwoSockets(5, "1,5").confined());
    assertFalse(onTwoSockets(5, "1,3,5").confined());
    assertFalse(onTwoSockets(5, "4-5").confined());
  }

  @Test
  void whatLinuxDoesNotTellIsUnknown() {
    assertEquals(new Placement(-1, -1, -1, -1, false), Placement.read(root));
  }
}
