package mpi4j.launcher;

import java.io.IOException;
import java.nio.file.Files;
import mpi4j.internal.loader.Scheduler;

/** {@code prunjava}, the launcher of mpiJava. */
public final class Prunjava {
  private static final String NAME = "prunjava";

  private Prunjava() {}

  /** Runs the command, and exits with its status. */
  public static void main(String[] args) throws InterruptedException {
    Command.main(NAME, args, Prunjava::run);
  }

  private static int run(Words words) throws IOException, InterruptedException {
    String ranks = words.next("the number of ranks");
    if (ranks.matches("-h|--?help")) {
      return Command.help(NAME);
    }
    Launch launch = new Launch();
    launch.ranks = Words.count("the number of ranks", ranks);
    while (words.hasOption()) {
      launch.readOption(words.option(), words);
    }
    launch.readProgram(words);
    if (Scheduler.current() == null && Files.isRegularFile(Machines.DEFAULT_FILE)) {
      launch.machines = Machines.read(Machines.DEFAULT_FILE);
    }
    launch.api = ApiJar.MPIJAVA;
    launch.searchesFolder = true;
    return launch.run();
  }
}
