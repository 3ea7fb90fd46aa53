package mpi4j.pool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Tells from Linux's {@code /proc} whether standard error ends on a terminal. */
final class Terminal {
  private static final String LAUNCHER = ".*/(mpirun|mpiexec|orterun|prterun|prte)[^/]*";

  private Terminal() {}

  /** A rank writes to a pipe of its launcher, so there the launcher's own stream counts. */
  static boolean showsErrors() {
    Optional<ProcessHandle> process = Optional.of(ProcessHandle.current());
    if (errorsOf(process.get()).matches("(pipe|socket):.*")) {
      while (process.isPresent() && !process.get().info().command().orElse("").matches(LAUNCHER)) {
        process = process.get().parent();
      }
    }
    return process.isPresent() && errorsOf(process.get()).matches("/dev/(pts/|tty).*");
  }

  private static String errorsOf(ProcessHandle process) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/fd/2")).toString();
    } catch (IOException hidden) {
      return "";
    }
  }
}
