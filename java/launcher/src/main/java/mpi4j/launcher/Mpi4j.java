package mpi4j.launcher;

import java.io.IOException;
import java.nio.file.Path;
import mpi4j.internal.loader.EmbeddedMpich;
import mpi4j.internal.loader.Mpiexec;

/** The {@code mpi4j} command. */
public final class Mpi4j {
  private static final String NAME = "mpi4j";
  private static final String LAUNCHER = "--launcher";

  private Mpi4j() {}

  /** Runs the command, and exits with its status. */
  public static void main(String[] args) throws InterruptedException {
    Command.main(NAME, args, Mpi4j::dispatch);
  }

  private static int dispatch(Words words) throws IOException, InterruptedException {
    String command = words.isEmpty() ? "help" : words.next("the command");
    return switch (command) {
      case "run" -> run(words);
      case "status" -> status(words);
      case "doctor" -> doctor(words);
      case "help", "-h", "-help", "--help" -> Command.help(NAME);
      case "version", "-version", "--version" -> {
        System.out.println(NAME + " " + Installation.version());
        yield 0;
      }
      default ->
          throw new UsageException("'" + command + "' is not run, status, doctor, help or version");
    };
  }

  private static int run(Words words) throws IOException, InterruptedException {
    Launch launch = new Launch();
    while (words.hasOption()) {
      String option =
          words.option(
              "--np",
              "--module",
              "--wdir",
              "--api",
              "--hostfile",
              "--debug",
              LAUNCHER,
              "--launcher-option");
      switch (option) {
        case "-h", "-help", "--help" -> {
          return Command.help(NAME);
        }
        case "-m", "--module" -> {
          launch.readModule(words);
          return launch.run();
        }
        case "--api" -> launch.api = ApiJar.named(words.valueOf(option));
        case "--check" -> launch.readOption("-Dmpi4j.check=true", words);
        case "--debug" -> launch.debug(option, words.valueOf(option));
        case "--hostfile" -> launch.machines = Machines.read(Path.of(words.valueOf(option)));
        case LAUNCHER -> chooseLauncher(words.valueOf(option));
        case "-L", "--launcher-option" -> launch.launcherOptions.add(words.valueOf(option));
        default ->
            launch.readOption(option.replaceFirst("^--profile(?==|$)", "-Dmpi4j.profile"), words);
      }
    }
    launch.readProgram(words);
    return launch.run();
  }

  private static int status(Words words) throws IOException {
    if (words.isEmpty()) {
      return Status.show();
    }
    String option = words.option();
    return switch (option) {
      case "-h", "-help", "--help" -> Command.help(NAME);
      default -> throw new UsageException("status has no option " + option);
    };
  }

  private static int doctor(Words words) throws IOException, InterruptedException {
    while (!words.isEmpty()) {
      String option = words.option(LAUNCHER);
      switch (option) {
        case "-h", "-help", "--help" -> {
          return Command.help(NAME);
        }
        case LAUNCHER -> chooseLauncher(words.valueOf(option));
        default -> throw new UsageException("doctor has no option " + option);
      }
    }
    return Doctor.examine();
  }

  private static void chooseLauncher(String name) throws IOException {
    System.setProperty(Mpiexec.PROPERTY, name);
    // A later search would blame the property, which the user has not set.
    if (!name.equalsIgnoreCase(EmbeddedMpich.NAME)) {
      Mpiexec.find();
    }
  }
}
