package mpi4j.profile;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The files of a profile. */
record Written(JsonObject summary, List<JsonObject> events) {
  static final String FOLDER = "mpi4j-profile";

  /** Reads the profile in the default place below a folder. */
  static Written below(Path folder) throws IOException {
    return in(folder.resolve(FOLDER));
  }

  static Written in(Path folder) throws IOException {
    assertTrue(Files.readString(folder.resolve("report.html")).endsWith("</html>\n"));
    JsonObject summary = parse(folder.resolve("summary.json"));
    assertEquals(1, summary.get("version").getAsInt());
    return new Written(summary, objects(parse(folder.resolve("trace.json")), "traceEvents"));
  }

  static List<String> namesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(it -> it.getFileName().toString()).sorted().toList();
    }
  }

  private static JsonObject parse(Path file) throws IOException {
    return JsonParser.parseString(Files.readString(file)).getAsJsonObject();
  }

  private static List<JsonObject> objects(JsonObject parent, String name) {
    return parent.getAsJsonArray(name).asList().stream().map(JsonElement::getAsJsonObject).toList();
  }

  boolean isComplete() {
    return summary.get("complete").getAsBoolean();
  }

  JsonObject rank(int rank) {
    return objects(summary, "ranks").get(rank);
  }

  double number(int rank, String field) {
    return rank(rank).get(field).getAsDouble();
  }

  /** Returns a whole number of each of a rank's calls. */
  Map<String, Long> ofCalls(int rank, String field) {
    Map<String, Long> all = new TreeMap<>();
    rank(rank)
        .getAsJsonObject("calls")
        .asMap()
        .forEach((name, call) -> all.put(name, call.getAsJsonObject().get(field).getAsLong()));
    return all;
  }

  JsonObject line(String call) {
    return objects(summary, "lines").stream()
        .filter(it -> it.get("call").getAsString().equals(call))
        .findFirst()
        .orElseThrow(() -> new AssertionError("no line has " + call + ": " + summary));
  }

  List<JsonObject> events(int rank, String name) {
    return events.stream()
        .filter(it -> it.get("pid").getAsInt() == rank && it.get("name").getAsString().equals(name))
        .toList();
  }
}
