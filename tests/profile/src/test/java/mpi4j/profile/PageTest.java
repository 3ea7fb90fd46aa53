package mpi4j.profile;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens the page in Chromium, where {@code visitor.js} uses it and notes what it sees. */
class PageTest {
  @TempDir Path folder;

  @BeforeAll
  static void needsChromium() {
    assumeTrue(Job.command("sh", "-c", "command -v chromium").run().status() == 0, "no chromium");
  }

  @Test
  void itSortsAndZoomsAndShowsMarkupAsText() throws IOException {
    Programs.OPENMPI.profiled(folder, "Faults").ranks(3).run().assertSuccess();
    JsonObject seen = visit(folder.resolve(Written.FOLDER));
    assertEquals("allReduce", seen.get("firstByTime").getAsString());
    assertEquals("send", seen.get("firstByBytes").getAsString());
    assertEquals("allGather", seen.get("firstByName").getAsString());
    assertTrue(seen.get("table").getAsString().contains("</script><img src=x onerror=alert(1)>"));
    assertTrue(seen.get("tips").getAsString().contains("<img src=x onerror=alert(2)>"));
  }

  @Test
  @Tag("stress")
  void aThousandRanksFitIn20Megabytes() throws IOException {
    Files.writeString(
        folder.resolve("template.html"), resource("/mpi4j/internal/profile/report.html"));
    Job.command(Suite.root().resolve("tools/test-engine"), "a_slow_host")
        .environment("PROFILE_FOLDER", folder.toString())
        .timeoutSeconds(600)
        .run()
        .assertSuccess();
    assertTrue(Files.size(folder.resolve("report.html")) < 20_000_000);
    assertEquals("allReduce", visit(folder).get("firstByName").getAsString());
  }

  /** Returns what the visitor has seen, after checking what holds for every page. */
  private JsonObject visit(Path profile) throws IOException {
    String visitor = "<script>" + resource("visitor.js") + "</script>";
    String page = Files.readString(profile.resolve("report.html"));
    Path copy =
        Files.writeString(
            folder.resolve("visited.html"), page.replace("</head>", visitor + "</head>"));
    List<Object> command = new ArrayList<>(List.of("chromium", "--headless", "--disable-gpu"));
    command.addAll(List.of("--no-first-run", "--disable-background-networking", "--disable-quic"));
    command.addAll(
        List.of("--disable-component-update", "--disable-sync", "--window-size=1300,2000"));
    command.add("--host-resolver-rules=MAP * ~NOTFOUND");
    command.add("--user-data-dir=" + folder.resolve("browser"));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox");
    }
    command.addAll(List.of("--virtual-time-budget=20000", "--dump-dom", copy.toUri()));
    String[] parts = Job.command(command).run().assertSuccess().stdout().split("</?output>");
    JsonObject seen =
        JsonParser.parseString(URLDecoder.decode(parts[1], StandardCharsets.UTF_8))
            .getAsJsonObject();

    assertEquals("[]", seen.get("errors").toString());
    assertEquals(0, seen.get("images").getAsInt() + seen.get("requests").getAsInt());
    assertEquals(4, seen.get("charts").getAsInt());
    // Each view has a caption and a picture of its own, until the last shows all again.
    for (String kind : List.of("captions", "pictures")) {
      List<?> views = seen.getAsJsonArray(kind).asList();
      assertEquals(4, views.stream().distinct().count(), views::toString);
      assertEquals(views.get(0), views.get(4));
    }
    return seen;
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = PageTest.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }
}
