package mpi4j.launcher;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import mpi4j.internal.launch.Shell;

/** {@code mpijavac}, the compiler wrapper of Open MPI's API. */
public final class Mpijavac {
  private static final String NAME = "mpijavac";
  private static final String CLASS_PATH = "--class-path";

  private Mpijavac() {}

  /** Runs the command, and exits with its status. */
  public static void main(String[] args) throws InterruptedException {
    Command.main(NAME, args, Mpijavac::run);
  }

  private static int run(Words words) throws IOException, InterruptedException {
    String classPath = System.getenv().getOrDefault("CLASSPATH", "");
    List<String> arguments = new ArrayList<>();
    boolean prints = false;
    boolean runs = true;
    while (!words.isEmpty()) {
      String word = words.option(CLASS_PATH);
      switch (word) {
        case "-h", "-help", "--help" -> {
          // To javac, -h with a folder asks for native headers.
          if (!word.equals("-h") || words.isEmpty()) {
            return Command.help(NAME);
          }
          arguments.add(word);
        }
        case "--showme", "-showme" -> runs = false;
        case "--verbose" -> prints = true;
        case "-cp", "-classpath", CLASS_PATH -> classPath = words.valueOf(word);
        default -> arguments.add(word);
      }
    }
    List<String> command =
        new ArrayList<>(List.of(Installation.jdkTool("javac").toString(), "-cp"));
    command.add((classPath.isEmpty() ? "" : classPath + ":") + ApiJar.OPENMPI.path());
    command.addAll(arguments);
    if (prints || !runs) {
      System.out.println(Shell.join(command));
    }
    return runs ? Child.run(command, Path.of("").toAbsolutePath()) : 0;
  }
}
