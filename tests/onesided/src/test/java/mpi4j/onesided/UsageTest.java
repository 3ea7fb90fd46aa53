package mpi4j.onesided;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Files;
import java.util.List;
import mpi4j.support.Suite;
import mpi4j.support.Usage;
import org.junit.jupiter.api.Test;

/** This suite's share of Open MPI's API. */
class UsageTest {
  private static final String SHARE =
      "mpi\\.(Win|File|FileView)\t.*\\(.*|.* (spawn\\w*|accept|connect|disconnect|getParent"
          + "|\\w+Port|(lookup|publish|unpublish)Name)\\(.*";

  @Test
  void everyListedMethodIsCalledByATest() throws Exception {
    List<String> lines =
        Files.readAllLines(Suite.root().resolve("tests/openmpi/open-mpi.api")).stream()
            .filter(line -> line.matches(SHARE))
            .toList();
    assertFalse(lines.isEmpty());
    assertEquals(List.of(), Usage.unused(lines, UsageTest.class));
  }
}
