package mpi4j.mpijava;

import static org.junit.jupiter.api.Assertions.*;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import mpi.MPI;
import mpi4j.internal.Pinning;
import mpi4j.support.Job;
import mpi4j.support.Library;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What ranks print to standard output and error. */
class OutputTest {
  /** Few enough that Open MPI 4's launcher, which reads 4 KiB at a time, cuts none. */
  private static final int LINES = 100;

  /** A rank that stands still so long within a line has, by the rules, printed a prompt. */
  private static final long STALL_NANOS = 70_000_000;

  private static final String STALLED = "stalled";
  private static final int MOST_ATTEMPTS = 5;

  /** Prints lines with printf, then in pieces that alternate between the two streams. */
  static final class Lines {
    public static void main(String[] args) {
      MPI.Init(args);
      int rank = MPI.COMM_WORLD.Rank();
      List<PrintStream> streams = List.of(System.out, System.err);
      MPI.COMM_WORLD.Barrier();
      for (int step = 0; step < LINES / 2; step++) {
        for (PrintStream stream : streams) {
          stream.printf("rank %d step %d%n", rank, step);
        }
      }
      long longest = 0;
      for (int step = LINES / 2; step < LINES; step++) {
        long start = System.nanoTime();
        for (Object piece : List.of("rank ", rank, " step ", step, '\n')) {
          for (PrintStream stream : streams) {
            stream.print(piece);
          }
        }
        longest = Math.max(longest, System.nanoTime() - start);
      }
      MPI.Finalize();
      if (longest >= STALL_NANOS) {
        System.out.println(STALLED);
      }
    }
  }

  /** Rank 0 prints a prompt and waits in MPI. Rank 1 prints dots until a file exists. */
  static final class Prompt {
    public static void main(String[] args) throws InterruptedException {
      MPI.Init(args);
      int[] large = new int[1 << 18];
      if (MPI.COMM_WORLD.Rank() == 0) {
        System.out.print("name? ");
      }
      while (MPI.COMM_WORLD.Rank() == 1 && !Files.exists(Path.of(args[0]))) {
        System.err.print('.');
        Thread.sleep(5);
      }
      MPI.COMM_WORLD.Bcast(large, 0, large.length, MPI.INT, 1);
      MPI.Finalize();
    }
  }

  /** Leaves a line unfinished on each stream, and ends in the way that its argument names. */
  static final class Ending {
    public static void main(String[] args) {
      MPI.Init(args);
      if (args[0].equals("return")) {
        MPI.Finalize();
      }
      System.out.print("one\ntwo");
      System.err.print("three");
      switch (args[0]) {
        case "exit" -> System.exit(3);
        case "abort" -> MPI.COMM_WORLD.Abort(3);
        case "throw" -> throw new IllegalStateException();
        case "fatal" -> {
          MPI.Errorhandler_set(MPI.ERRORS_ARE_FATAL);
          MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, 99, 0);
        }
        default -> {}
      }
    }
  }

  /** Exits while another thread always has a line unfinished, and prints from a shutdown hook. */
  static final class BusyExit {
    public static void main(String[] args) {
      MPI.Init(args);
      MPI.Finalize();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.print("saved")));
      System.err.print("busy");
      new Thread(BusyExit::chatter).start();
      System.exit(0);
    }

    private static void chatter() {
      while (true) {
        System.err.print("\nbusy");
        LockSupport.parkNanos(1_000_000);
      }
    }
  }

  /** Prints a letter beyond ASCII to both streams, then bytes in writes of many lengths. */
  static final class Bytes {
    public static void main(String[] args) {
      MPI.Init(args);
      System.err.printf("%s%n", "\u00e9");
      System.out.print("\u00e9");
      byte[] bytes = noise();
      for (int at = 0, count = 1; at < bytes.length; at += count + 1, count *= 3) {
        System.out.write(bytes[at]);
        System.out.write(bytes, at + 1, Math.min(count, bytes.length - at - 1));
      }
      MPI.Finalize();
    }

    /** The second half has no line end. All is ASCII, since a job's output is read as text. */
    static byte[] noise() {
      byte[] bytes = new byte[300_000];
      Random random = new Random(1);
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = (byte) random.nextInt(i < bytes.length / 2 ? 0 : ' ', 128);
      }
      return bytes;
    }
  }

  /** Sets its own standard output, and looks for mpi4j's thread. */
  static final class OwnStream {
    public static void main(String[] args) throws InterruptedException {
      FileOutputStream file = new FileOutputStream(FileDescriptor.out);
      PrintStream own =
          new PrintStream(new BufferedOutputStream(file), true, StandardCharsets.UTF_8);
      System.setOut(own);
      MPI.Init(args);
      assertSame(own, System.out);

      System.err.printf("%d%n", 1);
      System.err.println(2);
      assertEquals(0, ourThreads());
      System.err.print(3);
      while (ourThreads() == 0) {
        // A thread names itself once it runs.
        Thread.sleep(1);
      }
      assertTrue(Pinning.isSafe());
      MPI.Finalize();
    }

    private static int ourThreads() {
      int count = 0;
      for (java.io.File task : new java.io.File("/proc/self/task").listFiles()) {
        try {
          count += Files.readString(task.toPath().resolve("comm")).equals("mpi4j-output\n") ? 1 : 0;
        } catch (IOException ended) {
          // The JVM's threads come and go, and ours stays.
        }
      }
      return count;
    }
  }

  @Test
  void linesFromPrintfAndFromPiecesStayWholeAndInOrder() {
    Job job = Job.of(Lines.class).ranks(4);
    Job.Result result = job.run().assertSuccess();
    for (int i = 1; i < MOST_ATTEMPTS && result.stdout().contains(STALLED); i++) {
      result = job.run().assertSuccess();
    }
    for (int rank = 0; rank < 4; rank++) {
      String start = "rank " + rank + " ";
      List<String> expected = new ArrayList<>();
      for (int step = 0; step < LINES; step++) {
        expected.add(start + "step " + step);
      }
      for (String text : List.of(result.stdout(), result.stderr())) {
        assertEquals(expected, text.lines().filter(line -> line.startsWith(start)).toList());
      }
    }
  }

  @Test
  void promptsAndDotsShowWhileTheRanksWait(@TempDir Path folder) throws IOException {
    Path seen = folder.resolve("seen");
    try (Job.Running job = raw(Job.of(Prompt.class, seen.toString())).ranks(2).start()) {
      job.awaitOutput("name? ");
      job.awaitOutput("...");
      Files.createFile(seen);
      assertEquals("name? ", job.await().assertSuccess().stdout());
    }
  }

  @ParameterizedTest
  @CsvSource({"exit, 17", "exit, 25", "return, 17", "return, 25", "abort, 17", "fatal, 17"})
  void unfinishedLinesSurviveTheEnd(String ending, int jdk) {
    Job.Result result = raw(Job.of(Ending.class, ending)).jdk(Suite.jdk(jdk)).ranks(1).run();
    assertTrue(result.stdout().startsWith("one\ntwo"), result::toString);
    assertTrue(result.stderr().startsWith("three"), result::toString);
  }

  @Test
  void outputAndErrorKeepTheirOrderInOneFileUpToAnUncaughtException() {
    String classPath = System.getProperty("java.class.path");
    String main = Ending.class.getName();
    String java = "exec \"$0\" --enable-native-access=ALL-UNNAMED -cp \"$@\" throw 2>&1";
    Job.Result result = Job.command("sh", "-c", java, Suite.java(), classPath, main).ranks(1).run();
    assertTrue(
        result.stdout().startsWith("one\ntwothreempi4j: rank 0: uncaught"), result::toString);
  }

  @Test
  void theJvmExitsWhileAThreadKeepsPrintingAndAHooksTextArrives() {
    Job job = raw(Job.of(BusyExit.class)).ranks(1).timeoutSeconds(20);
    assertEquals("saved", job.run().assertSuccess().stdout());
  }

  @ParameterizedTest
  @CsvSource({"17, sun.", "25, ''"})
  void eachStreamKeepsItsCharsetAndBytesPassIntact(int jdk, String prefix) {
    Job.Result result =
        Job.of(Bytes.class)
            .jdk(Suite.jdk(jdk))
            .jvmOptions("-Dfile.encoding=ISO-8859-1", "-D" + prefix + "stdout.encoding=US-ASCII")
            .jvmOptions("-D" + prefix + "stderr.encoding=UTF-8")
            .ranks(1)
            .run();
    assertEquals("\u00e9\n", result.stderr());
    assertEquals("?" + new String(Bytes.noise(), StandardCharsets.US_ASCII), result.stdout());
  }

  @ParameterizedTest
  @ValueSource(ints = {17, 25})
  void aProgramsOwnStreamIsKeptAndOnlyAnUnfinishedLineStartsAThread(int jdk) {
    Job job = Job.of(OwnStream.class).jdk(Suite.jdk(jdk)).ranks(1);
    assertEquals("1\n2\n3", job.run().assertSuccess().stderr());
  }

  /** Open MPI 5's launcher holds an unfinished line back, unless it is told not to. */
  private static Job raw(Job job) {
    return Library.isOneOf(Library.OPEN_MPI_5) ? job.launcherOptions("--output", ":raw") : job;
  }
}
