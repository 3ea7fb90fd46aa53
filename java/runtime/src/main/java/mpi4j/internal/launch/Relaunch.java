package mpi4j.internal.launch;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import mpi4j.internal.loader.DebuggedRank;
import mpi4j.internal.loader.Host;
import mpi4j.internal.loader.Launcher;
import mpi4j.internal.loader.Mpiexec;

/** {@code -Dmpi4j.ranks}: this process becomes the launcher of a job that runs its own command. */
public final class Relaunch {
  /** Options that listen on a port, or belong to the tool that has started this JVM. */
  public static final String NOT_FOR_RANKS =
      DebuggedRank.AGENT
          + "|-Dcom\\.sun\\.management\\..*"
          + "|-javaagent:.*(idea_rt|debugger-agent)\\.jar.*";

  /** Tells the ranks what they are, should their launcher be one that we do not know. */
  public static final String IS_RANK = "mpi4j.relaunched";

  /** The main classes of tools that run a program inside their own JVM. */
  private static final Pattern TOOL =
      Pattern.compile(
          "(worker\\.)?org\\.gradle\\..*|org\\.codehaus\\.plexus\\..*|org\\.apache\\.maven\\..*"
              + "|.*/surefirebooter.*|jdk\\.jshell\\..*|com\\.intellij\\.rt\\.junit\\..*"
              + "|org\\.eclipse\\.jdt\\..*");

  private Relaunch() {}

  /** Returns whether no launcher has started this process. */
  public static boolean isDue() {
    return !Launcher.role().isRank() && System.getProperty(IS_RANK) == null;
  }

  /** Does not return, unless the job cannot be started. */
  public static void run(int ranks, Mpiexec mpiexec) throws IOException {
    String program = System.getProperty("sun.java.command", "");
    boolean isJavaCommand =
        "SUN_STANDARD".equals(System.getProperty("sun.java.launcher"))
            && Path.of("/proc/self/exe").toRealPath().endsWith("java");
    if (!isJavaCommand || TOOL.matcher(program).matches()) {
      throw new IOException(
          "-Dmpi4j.ranks needs a program with a java command of its own, but this JVM runs "
              + program.split(" ")[0]
              + ". Use gradle run or mvn exec:exec, or @MpiTest in a test");
    }
    List<String> words = new ArrayList<>(List.of("-D" + IS_RANK));
    for (Module module : ModuleLayer.boot().modules()) {
      if (module.getName().startsWith("mpi4j.")) {
        words.add("--enable-native-access=" + module.getName());
      }
    }
    words.addAll(ownArguments());
    String named = System.getProperty(DebuggedRank.PROPERTY);
    DebuggedRank debugged =
        named == null ? null : DebuggedRank.parse("-D" + DebuggedRank.PROPERTY, named);
    JobCommand job = new JobCommand(ranks, Map.of(), List.of(), debugged, Shell.join(words));
    job.checkDebugged();
    JobCommand.exec(job.under(mpiexec));
  }

  /** Linux has the words as they were given, which no API of Java has. */
  private static List<String> ownArguments() throws IOException {
    byte[] line = Files.readAllBytes(Path.of("/proc/self/cmdline"));
    List<String> all = List.of(new String(line, Host.CHARSET).split("\0", -1));
    List<String> words = new ArrayList<>(all.subList(1, all.size() - 1));
    for (String option : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
      if (option.matches(NOT_FOR_RANKS)) {
        words.remove(option);
      }
    }
    return words;
  }
}
