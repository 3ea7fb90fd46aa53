package mpi4j.onesided;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import mpi4j.support.Job;
import mpi4j.support.Suite;

/** A file system of one MiB that only one command and its children see. */
final class SmallDisk {
  private static final String MOUNT = "mount -t tmpfs -o size=1m tmpfs \"$0\" && exec \"$@\"";

  private SmallDisk() {}

  static boolean isRoot() {
    return System.getProperty("user.name").equals("root");
  }

  /** Returns the words that go before such a command, or skips the test. */
  static List<Object> at(Path folder) {
    List<Object> command = new ArrayList<>(List.of("env", "unshare", "--mount"));
    if (!isRoot()) {
      command.add("--map-root-user");
    }
    command.addAll(List.of("sh", "-c", MOUNT, folder));
    Job.Result trial = Job.command(command).run();
    assumeTrue(trial.status() == 0, () -> "cannot mount a file system here: " + trial.stderr());
    return command;
  }

  /** Returns the words that run a main class of this suite. */
  static List<Object> java(Class<?> main, Object... arguments) {
    List<Object> words = new ArrayList<>();
    words.addAll(List.of(Suite.java(), "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    words.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    words.addAll(List.of(arguments));
    return words;
  }
}
