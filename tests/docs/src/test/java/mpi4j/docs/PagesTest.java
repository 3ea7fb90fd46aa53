package mpi4j.docs;

import static java.util.stream.Collectors.toCollection;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;

class PagesTest {
  private static final String SETTING =
      "(?:(?:getenv|getOrDefault|getProperty|getBoolean|getInteger|getLong|var|var_os|parse_env)"
          + "\\(|String \\w+(?<!_MODULE) =)\\s*\"(MPI4J_\\w+|mpi4j\\.\\w+)\"";

  @Test
  void linksLeadSomewhere() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Page page : Page.all()) {
      page.links().filter(link -> !exists(page, link)).forEach(it -> broken.add(page + ": " + it));
    }
    assertEquals(List.of(), broken);
  }

  @Test
  void readmeListsEveryPage() throws IOException {
    List<String> listed = Page.named("README.md").links().toList();
    Stream<String> pages = Page.all().stream().map(Page::toString);
    assertEquals(
        List.of(), pages.filter(it -> it.startsWith("docs/") && !listed.contains(it)).toList());
  }

  @Test
  void everySettingIsInTheTable() throws IOException {
    Set<String> settings;
    try (Stream<Path> java = Files.walk(Suite.root().resolve("java"));
        Stream<Path> rust = Files.walk(Suite.root().resolve("rust"))) {
      settings =
          Stream.concat(java, rust)
              .filter(file -> file.toString().matches(".*/src/.*\\.(java|rs)"))
              .flatMap(file -> Page.matches(SETTING, Page.read(file)))
              .collect(toCollection(TreeSet::new));
    }
    assertTrue(settings.containsAll(Set.of("MPI4J_LOG", "mpi4j.pin")), settings::toString);
    Page.matches("`(?:-D)?([\\w.]+)`", Page.named("docs/settings.md").text())
        .forEach(settings::remove);
    assertEquals(Set.of(), settings);
  }

  private static boolean exists(Page page, String link) {
    String[] parts = link.split("#");
    Path file = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
    return Files.exists(file)
        && (parts.length == 1 || new Page(file).anchors().anyMatch(parts[1]::equals));
  }
}
