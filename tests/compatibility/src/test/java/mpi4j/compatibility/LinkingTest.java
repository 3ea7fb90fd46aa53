package mpi4j.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LinkingTest {
  @ParameterizedTest
  @EnumSource
  void everyMemberOfTheReleaseIsStillThere(Api api) throws IOException {
    List<Listing> listings = api.listings();
    assertTrue(listings.size() > 30, "the lists have been read");
    assertEquals("", String.join("\n", faults(api, listings)));
  }

  @Test
  void eachKindOfBreakIsFound() throws IOException {
    String untrue =
        """
        mpi/Gone public
        mpi/Win public implements=java/lang/Runnable
          <init>()V public
          fence(J)V public
          free()V public static
        mpi/MPI final public
          Finalize()V public
        mpi/Win final public
          FLAVOR_SHARED:I final public static value=77
        mpi/Freeable abstract interface public
        """;
    List<String> found = faults(Api.OPENMPI, Listing.parse(untrue.lines().toList()));
    List<String> ends =
        List.of(
            "mpi/Gone is missing",
            "has lost implements=java/lang/Runnable",
            "has gained final",
            "<init>()V is missing",
            "fence(J)V is missing",
            "has lost static",
            "has gained static",
            "has lost value=77",
            "free()V is a new abstract method");
    assertEquals(ends.size(), found.size(), found::toString);
    for (int i = 0; i < ends.size(); i++) {
      assertTrue(found.get(i).endsWith(ends.get(i)), found.get(i));
    }
  }

  private static List<String> faults(Api api, List<Listing> listings) throws IOException {
    List<URL> jars = new ArrayList<>();
    for (Path jar : api.jars()) {
      jars.add(jar.toUri().toURL());
    }
    try (var today = new URLClassLoader(jars.toArray(URL[]::new), null)) {
      Linker linker = new Linker(today);
      return listings.stream().flatMap(listing -> linker.faults(listing).stream()).toList();
    }
  }
}
