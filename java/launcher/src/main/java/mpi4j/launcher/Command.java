package mpi4j.launcher;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.InvalidPathException;
import mpi4j.internal.loader.LoadException;

/** What a command does with its words. It returns the exit status. */
interface Command {
  int USAGE_ERROR = 2;
  int CANNOT_START = 1;

  int run(Words words) throws IOException, InterruptedException;

  /** Runs a command as this process, with one line for an error. */
  static void main(String name, String[] args, Command command) throws InterruptedException {
    int status;
    try {
      status = command.run(new Words(args));
    } catch (UsageException | InvalidPathException e) {
      System.err.println(name + ": " + e.getMessage() + " (see " + name + " --help)");
      status = USAGE_ERROR;
    } catch (IOException | LoadException e) {
      System.err.println(name + ": " + e.getMessage());
      status = CANNOT_START;
    }
    System.exit(status);
  }

  /** Prints a command's help, and returns success. */
  static int help(String name) throws IOException {
    try (InputStream text = Command.class.getResourceAsStream(name + ".txt")) {
      text.transferTo(System.out);
    }
    return 0;
  }
}
