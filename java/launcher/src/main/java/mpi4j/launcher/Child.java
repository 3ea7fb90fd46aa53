package mpi4j.launcher;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import mpi4j.internal.launch.Shell;

/** A process that has this one's standard streams, and does not outlive it. */
final class Child {
  private static final int SECONDS_TO_END = 10;

  private Child() {}

  /** Runs a command to its end, and returns its exit status. */
  static int run(List<String> command, Path folder) throws IOException, InterruptedException {
    Process child = new ProcessBuilder(command).directory(folder.toFile()).inheritIO().start();

    // The guard's input closes however this JVM ends, by SIGKILL too. A signal to the whole process
    // group (Ctrl-C) ends the guard as well, so the child gets one signal and never a second, at
    // which Open MPI's launcher would leave without cleaning up.
    Process guard =
        new ProcessBuilder(Shell.running("read -r line; kill " + child.pid()))
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD)
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> end(child, guard)));

    int status = child.waitFor();
    guard.toHandle().destroyForcibly();
    guard.waitFor();
    return status;
  }

  private static void end(Process child, Process guard) {
    try {
      guard.getOutputStream().close();
      if (!child.waitFor(SECONDS_TO_END, TimeUnit.SECONDS)) {
        child.descendants().forEach(ProcessHandle::destroyForcibly);
        child.destroyForcibly();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
