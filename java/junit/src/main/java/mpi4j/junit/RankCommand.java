package mpi4j.junit;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import mpi4j.internal.Settings;
import mpi4j.internal.launch.Relaunch;
import mpi4j.internal.loader.DebuggedRank;
import mpi4j.internal.loader.Host;
import mpi4j.internal.loader.Mpiexec;
import mpi4j.internal.loader.RankEnvironment;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.launcher.Launcher;

/** The command that starts ranks in JVMs like this one. */
final class RankCommand {
  /**
   * Options that listen on a port, write to one file, or belong to the tool that runs the tests.
   */
  private static final Pattern NOT_FOR_RANKS =
      Pattern.compile(
          Relaunch.NOT_FOR_RANKS
              + "|-Djava\\.security\\.manager=worker\\..*|-Djava\\.class\\.path=.*|exit|abort|vfprintf");

  /** Gives each rank files of its own, which also catch what the JVM prints as it crashes. */
  private static final String REDIRECT =
      "r=" + RankEnvironment.rank() + "; exec \"$@\" >>\"$0/$r.out\" 2>>\"$0/$r.err\"";

  private RankCommand() {}

  /** Takes null if no rank is to wait for a debugger. */
  static ProcessBuilder of(int ranks, Class<?> testClass, Path folder, DebuggedRank debugged)
      throws IOException {
    String objection = Settings.objection(System.getProperties());
    if (objection != null) {
      throw new IOException(objection);
    }
    Mpiexec mpiexec = Settings.launcher();
    List<String> command = new ArrayList<>(mpiexec.command(ranks));
    command.addAll(RankEnvironment.options(mpiexec, List.of()));
    String script = RankEnvironment.script(List.of());
    if (debugged != null) {
      debugged.ensurePortIsFree();
      script +=
          debugged.onThisRank(
              "java=$1; shift; set -- \"$java\" " + debugged.jvmOption() + " \"$@\"");
    }
    command.addAll(List.of("/bin/sh", "-c", script + REDIRECT, folder.toString()));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("@" + writeOptions(testClass, folder.resolve("options")));
    command.addAll(List.of(RankMain.class.getName(), folder.toString()));

    ProcessBuilder builder = new ProcessBuilder(command);
    // What these hold is among the options already.
    List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
        .forEach(builder.environment()::remove);
    return builder;
  }

  /** Returns the system properties, which Surefire for one sets only once its JVM is running. */
  static Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>();
    System.getProperties()
        .stringPropertyNames()
        .forEach(name -> properties.put(name, System.getProperty(name)));
    return properties;
  }

  /** A file holds any class path, and keeps the launcher from reading our options as its own. */
  private static Path writeOptions(Class<?> testClass, Path file) throws IOException {
    List<String> options = new ArrayList<>();
    if (testClass.desiredAssertionStatus()) {
      options.add("-ea");
    }
    options.add("--enable-native-access=ALL-UNNAMED");
    options.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    options.removeIf(NOT_FOR_RANKS.asMatchPredicate());
    options.addAll(List.of("-cp", String.join(File.pathSeparator, classPath(testClass))));
    return Files.write(file, options.stream().map(RankCommand::quote).toList(), Host.CHARSET);
  }

  private static String quote(String option) {
    String escaped = option.replace("\\", "\\\\").replace("\"", "\\\"");
    return '"' + escaped.replace("\n", "\\n").replace("\r", "\\r") + '"';
  }

  /** JUnit's console loads tests with a loader of its own, and Surefire hides the jars it adds. */
  private static Set<String> classPath(Class<?> testClass) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (ClassLoader at = testClass.getClassLoader(); at != null; at = at.getParent()) {
      if (at instanceof URLClassLoader loader) {
        urls.addAll(0, List.of(loader.getURLs()));
      }
    }
    Class<?> jupiter = Jupiter.engine().orElseThrow().getClass();
    for (Class<?> type : List.of(RankMain.class, Launcher.class, TestEngine.class, jupiter)) {
      CodeSource source = type.getProtectionDomain().getCodeSource();
      if (source != null) {
        urls.add(source.getLocation());
      }
    }
    Set<String> entries =
        new LinkedHashSet<>(
            List.of(System.getProperty("java.class.path").split(File.pathSeparator)));
    for (URL url : urls) {
      try {
        if (url.getProtocol().equals("file")) {
          entries.add(Path.of(url.toURI()).toString());
        }
      } catch (URISyntaxException e) {
        throw new IOException("cannot put " + url + " on the class path of the ranks", e);
      }
    }
    return entries;
  }
}
