package harness;

import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** Runs samples in JUnit's console, with the jars of the distribution, and reads its reports. */
final class Console {
  static final String JUNIT_5 = "5.14.5";
  static final String JUNIT_6 = "6.1.3";

  /** Gives each rank under a launcher its own folder for reports. */
  private static final String REPORTS =
      "exec \"$@\" --reports-dir \"$0/${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-0}}\"";

  private final Path folder;
  private final List<String> options =
      new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
  private final List<String> arguments =
      new ArrayList<>(List.of("--disable-banner", "-T", "unwanted"));
  private String version = JUNIT_6;
  private String samples = "samples";
  private String api = "mpj.jar";

  /**
   * A test's result.
   *
   * @param kind passed, failed or skipped
   * @param text the trace or the reason
   */
  record Verdict(String kind, String text) {}

  Console(Path folder, String... classes) {
    this.folder = folder;
    Stream.of(classes).forEach(name -> arguments("-c", "samples." + name));
    options("-Djava.io.tmpdir=" + folder, "--enable-native-access=ALL-UNNAMED");
    options("-Xss3m", "-Dsample.text=two \"words\" \\ $HOME");
  }

  /** Chooses a version of Jupiter, from those in build.gradle. */
  Console version(String jupiter) {
    version = jupiter;
    return this;
  }

  Console openMpiApi() {
    samples = "openmpiSamples";
    api = "openmpi/mpi.jar";
    return this;
  }

  Console options(String... more) {
    options.addAll(List.of(more));
    return this;
  }

  Console arguments(String... more) {
    arguments.addAll(List.of(more));
    return this;
  }

  Job job() {
    List<Object> command = new ArrayList<>(List.of("/bin/sh", "-c", REPORTS, folder, Suite.java()));
    command.addAll(javaArguments());
    return Job.command(command).timeoutSeconds(120);
  }

  /** Returns a job in which {@code mpi4j run} starts the console on each rank, with no reports. */
  Job underMpi4jRun(Object... runOptions) {
    List<Object> command = new ArrayList<>(List.of(Suite.dist().resolve("bin/mpi4j"), "run"));
    command.addAll(List.of("--api", "mpijava"));
    command.addAll(List.of(runOptions));
    command.addAll(javaArguments());
    Job job = Job.command(command).timeoutSeconds(120);
    return job.environment("JAVA_HOME", System.getProperty("java.home"));
  }

  private List<String> javaArguments() {
    Path lib = Suite.dist().resolve("lib");
    String classPath =
        String.join(
            File.pathSeparator,
            System.getProperty("path." + samples),
            lib.resolve(api).toString(),
            lib.resolve("mpi4j-junit.jar").toString());
    List<String> command = new ArrayList<>(options);
    command.addAll(List.of("-jar", System.getProperty("path." + version)));
    // The console has had subcommands since 5.10.
    if (!version.matches("5\\.\\d\\..*")) {
      command.add("execute");
    }
    command.addAll(List.of("-cp", classPath));
    command.addAll(arguments);
    return command;
  }

  /** Returns the results that a rank has reported, by names such as {@code sums[2]}. */
  Map<String, Verdict> verdicts(int rank) {
    Map<String, Verdict> verdicts = new TreeMap<>();
    NodeList cases =
        read(folder.resolve(rank + "/TEST-mpi4j.xml")).getElementsByTagName("testcase");
    for (int i = 0; i < cases.getLength(); i++) {
      Element test = (Element) cases.item(i);
      Verdict verdict = new Verdict("passed", "");
      for (String tag : List.of("skipped", "failure", "error")) {
        var found = test.getElementsByTagName(tag).item(0);
        if (found != null) {
          verdict = new Verdict(tag.equals("skipped") ? tag : "failed", found.getTextContent());
        }
      }
      String name = test.getAttribute("name").replaceAll("\\(.*\\)", "");
      assertNull(verdicts.put(name, verdict), name + " is reported twice");
    }
    return verdicts;
  }

  /**
   * Returns the sorted names of the tests that a rank has reported as passed, failed or skipped.
   */
  List<String> names(int rank, String kind) {
    Map<String, Verdict> verdicts = verdicts(rank);
    return verdicts.keySet().stream().filter(it -> verdicts.get(it).kind.equals(kind)).toList();
  }

  static void assertHas(String text, String... parts) {
    for (String part : parts) {
      assertTrue(text.contains(part), () -> "\"" + part + "\" is not in:\n" + text);
    }
  }

  static long count(String text, String start) {
    return text.lines().filter(line -> line.startsWith(start)).count();
  }

  private static Element read(Path file) {
    try {
      var parser = DocumentBuilderFactory.newInstance().newDocumentBuilder();
      return parser.parse(file.toFile()).getDocumentElement();
    } catch (IOException | ParserConfigurationException | SAXException e) {
      throw new AssertionError(e);
    }
  }
}
