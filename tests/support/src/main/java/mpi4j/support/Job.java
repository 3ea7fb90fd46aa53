package mpi4j.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A whole job, run from an ordinary {@code @Test} under a time limit.
 *
 * <pre>{@code
 * Job.Result result = Job.of(Hello.class, "argument").ranks(2).run();
 * assertEquals(0, result.status(), result::toString);
 * }</pre>
 */
public final class Job {
  private static final Pattern JNI_WARNING = Pattern.compile(Suite.property("jniWarning"));

  private final String mainClass;
  private final List<String> words;
  private final List<String> jvmOptions = new ArrayList<>();
  private final List<String> launcherOptions = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private String classPath = System.getProperty("java.class.path");
  private boolean checksJni = Suite.checksJni();
  private List<String> prefix = List.of();
  private Path java = Suite.java();
  private int ranks;
  private Path folder;
  private String stdin = "";
  private boolean pipesStdin;
  private int timeoutSeconds = 60;

  /** How a job ended. Its text tells all, for the message of an assertion. */
  public record Result(
      List<String> command, int status, String stdout, String stderr, Duration duration) {
    /** Returns the standard output, then the standard error. */
    public String output() {
      return stdout + stderr;
    }

    /** Returns the lines of the standard output in order of their text, since ranks have none. */
    public List<String> sortedLines() {
      return stdout.lines().sorted().toList();
    }

    /** Returns this result, and fails the test unless the status is zero. */
    public Result assertSuccess() {
      if (status != 0) {
        throw new AssertionError(this);
      }
      return this;
    }

    @Override
    public String toString() {
      List<String> brief = command.stream().map(it -> it.length() > 300 ? "..." : it).toList();
      return "%s%nstatus %d after %d ms%n--- stdout%n%s--- stderr%n%s"
          .formatted(String.join(" ", brief), status, duration.toMillis(), stdout, stderr);
    }
  }

  private Job(String mainClass, List<String> words) {
    this.mainClass = mainClass;
    this.words = words;
  }

  /** Returns a job that runs a main class of the test class path, in JVMs that start quickly. */
  public static Job of(Class<?> mainClass, String... arguments) {
    return of(mainClass.getName(), arguments);
  }

  /** As {@link #of(Class, String...)}, by the name of the class. */
  public static Job of(String mainClass, String... arguments) {
    return new Job(mainClass, List.of(arguments));
  }

  /** Returns a job that runs any command. Its words may be strings, paths or numbers. */
  public static Job command(Object... words) {
    return command(Arrays.asList(words));
  }

  /** As {@link #command(Object...)}. */
  public static Job command(List<?> words) {
    return new Job(null, words.stream().map(String::valueOf).toList());
  }

  /** Runs so many ranks under the suite's launcher. Without this there is no launcher. */
  public Job ranks(int count) {
    ranks = count;
    return this;
  }

  /** Sets a command that runs all the rest, the launcher included. */
  public Job prefix(String... command) {
    prefix = List.of(command);
    return this;
  }

  /** Runs a main class on another JDK than the suite's. */
  public Job jdk(Path home) {
    java = home.resolve("bin/java");
    return this;
  }

  /** Adds options for the launcher. */
  public Job launcherOptions(String... options) {
    launcherOptions.addAll(List.of(options));
    return this;
  }

  /** Adds options for the JVM of a main class. The collector is Serial unless they choose one. */
  public Job jvmOptions(String... options) {
    jvmOptions.addAll(List.of(options));
    return this;
  }

  /** Replaces the class path of a main class. */
  public Job classPath(String path) {
    classPath = path;
    return this;
  }

  /**
   * Sets whether a main class runs under {@code -Xcheck:jni}. By default it does if the suite does.
   */
  public Job checkJni(boolean checks) {
    checksJni = checks;
    return this;
  }

  /** Sets a variable of the environment, or removes it if the value is null. */
  public Job environment(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Sets the working folder. */
  public Job folder(Path path) {
    folder = path;
    return this;
  }

  /** Sets the standard input, which is otherwise empty. */
  public Job stdin(String text) {
    stdin = text;
    return this;
  }

  /** Makes the standard input a pipe, to which the test writes through {@link Running#type}. */
  public Job pipeStdin() {
    pipesStdin = true;
    return this;
  }

  /** Sets the time limit, which is otherwise a minute. */
  public Job timeoutSeconds(int seconds) {
    timeoutSeconds = seconds;
    return this;
  }

  /** Runs the job to its end. Reaching the time limit, or any JNI warning, fails the test. */
  public Result run() {
    try (Running running = start()) {
      return running.await();
    }
  }

  /** Starts the job, for a test that acts on it meanwhile. */
  public Running start() {
    try {
      return new Running();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<String> commandLine() {
    List<String> command = new ArrayList<>(prefix);
    if (ranks > 0) {
      // The words in front of the number of ranks, where tests/slurm has srun start them.
      String other = System.getProperty("mpi4j.test.ranksBy");
      command.addAll(
          other == null
              ? Suite.launcher().command(ranks)
              : List.of((other + " " + ranks).split(" ")));
      command.addAll(launcherOptions);
    }
    if (mainClass != null) {
      command.addAll(List.of(java.toString(), "-ea", "-XX:TieredStopAtLevel=1"));
      command.addAll(List.of("-XX:-UsePerfData", "--enable-native-access=ALL-UNNAMED"));
      if (jvmOptions.stream().noneMatch(option -> option.matches("-XX:\\+Use\\w+GC"))) {
        command.add("-XX:+UseSerialGC");
      }
      if (checksJni) {
        command.add("-Xcheck:jni");
      }
      for (String name : List.of("root", "dist", "mpi", "jniWarning")) {
        command.add("-Dmpi4j.test." + name + "=" + Suite.property(name));
      }
      command.addAll(jvmOptions);
      command.addAll(List.of("-cp", classPath, mainClass));
    }
    command.addAll(words);
    return command;
  }

  /** A job that has started. Closing it kills what is left of its own processes. */
  public final class Running implements AutoCloseable {
    private final List<String> command = commandLine();
    private final Path in = Files.writeString(Files.createTempFile("job", ".in"), stdin);
    private final Path out = Files.createTempFile("job", ".out");
    private final Path err = Files.createTempFile("job", ".err");
    private final long start = System.nanoTime();
    private final Process process;

    private Running() throws IOException {
      ProcessBuilder builder = new ProcessBuilder(command);
      builder.environment().keySet().removeAll(environment.keySet());
      environment.forEach((name, value) -> builder.environment().compute(name, (k, old) -> value));
      builder.directory(folder == null ? null : folder.toFile());
      builder.redirectInput(pipesStdin ? Redirect.PIPE : Redirect.from(in.toFile()));
      builder.redirectOutput(out.toFile()).redirectError(err.toFile());
      process = builder.start();
    }

    /** Returns the launcher, or the program if there is none. */
    public Process process() {
      return process;
    }

    /** Writes a line to the standard input of a job that has {@link Job#pipeStdin}. */
    public void type(String line) {
      try {
        process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
        process.getOutputStream().flush();
      } catch (IOException e) {
        throw new AssertionError("the job takes no input: " + kill(), e);
      }
    }

    /** Returns the standard output so far, then the standard error. */
    public String output() {
      return read(out) + read(err);
    }

    /** Waits until the job has printed the text, and fails the test if it ends without. */
    public void awaitOutput(String text) {
      for (boolean ended = false; !output().contains(text); ended = waitFor(20)) {
        if (ended || millisLeft() <= 0) {
          throw new AssertionError("the job did not print \"" + text + "\": " + kill());
        }
      }
    }

    /** Waits for the end, as {@link Job#run} does. */
    public Result await() {
      if (!waitFor(millisLeft())) {
        throw new AssertionError("the job did not end in " + timeoutSeconds + " s: " + kill());
      }
      Result result = result();
      if (JNI_WARNING.matcher(result.output()).find()) {
        throw new AssertionError("-Xcheck:jni warned: " + result);
      }
      return result;
    }

    @Override
    public void close() {
      if (process.isAlive()) {
        kill();
      }
      Stream.of(in, out, err).forEach(file -> file.toFile().delete());
    }

    /** Kills the job's processes, and returns what they have printed. */
    public Result kill() {
      process.descendants().toList().forEach(ProcessHandle::destroyForcibly);
      // A launcher whose ranks are gone removes their shared memory, if it is given the time.
      waitFor(ranks > 0 ? 3000 : 0);
      process.destroyForcibly().onExit().join();
      return result();
    }

    private Result result() {
      Duration duration = Duration.ofNanos(System.nanoTime() - start);
      return new Result(command, process.exitValue(), read(out), read(err), duration);
    }

    private long millisLeft() {
      return 1000L * timeoutSeconds - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    }

    private boolean waitFor(long millis) {
      try {
        return process.waitFor(millis, TimeUnit.MILLISECONDS);
      } catch (InterruptedException e) {
        throw new AssertionError("interrupted while waiting for " + command, e);
      }
    }

    private static String read(Path file) {
      try {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
