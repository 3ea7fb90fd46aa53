package mpi4j.safety;

import static mpi4j.safety.Calls.SELF;
import static mpi4j.safety.Calls.WORLD;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.Cleaner;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import mpi.MPI;
import mpi4j.internal.Environment;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * No array stays pinned in a wait while the JVM could start the program's code on another thread.
 */
class PinTest {
  private static final int LARGE = 100_000;
  private static volatile Object sink;

  @ParameterizedTest
  @ValueSource(strings = {"process", "cleaner", "channel", "signal", "hook"})
  void whateverCouldStartAThreadEndsPinning(String cause, @TempDir Path folder) {
    Job job = Job.of(Cause.class, cause, folder.toString()).ranks(1);
    job = cause.equals("channel") ? job.jdk(Suite.jdk(25)) : job;
    assertEquals(List.of("pinned, then copied"), job.run().assertSuccess().sortedLines());
  }

  @Test
  void aHookSavesACheckpointWhileTheRankWaitsInACollective(@TempDir Path folder) {
    Path checkpoint = folder.resolve("saved");
    Job job = Job.of(Hook.class, checkpoint.toString()).ranks(2).checkJni(false);
    Job.Result result = job.jvmOptions("-Xmx32m").timeoutSeconds(30).run();
    assertTrue(Files.exists(checkpoint), result::toString);
  }

  static final class Cause {
    public static void main(String[] args) throws Exception {
      Calls.init();
      // This starts the runtime's own cleaner.
      sink = Calls.contiguous(2, MPI.INT);
      assertTrue(pins());
      Process process = args[0].equals("process") ? new ProcessBuilder("cat").start() : null;
      switch (args[0]) {
        case "cleaner" -> sink = Cleaner.create();
        case "channel" -> {
          Path file = Files.createFile(Path.of(args[1], "file"));
          AsynchronousFileChannel channel =
              AsynchronousFileChannel.open(file, StandardOpenOption.WRITE);
          channel.write(ByteBuffer.allocate(1), 0).get();
        }
        case "signal" -> handleSignal();
        case "hook" -> Runtime.getRuntime().addShutdownHook(new Thread());
        default -> sink = process;
      }
      assertFalse(pins());
      System.out.println("pinned, then copied");
      Calls.finish();
      System.exit(0);
    }

    private static boolean pins() {
      long before = Environment.largeTransfers()[0];
      Calls.bcast(SELF, Side.ints(new int[LARGE], LARGE), 0);
      return Environment.largeTransfers()[0] > before;
    }

    /** The compiler would warn of these classes. */
    private static void handleSignal() throws ReflectiveOperationException {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?>[] handler = {Class.forName("sun.misc.SignalHandler")};
      signal
          .getMethod("handle", signal, handler[0])
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance("TERM"),
              Proxy.newProxyInstance(null, handler, (proxy, method, arguments) -> null));
    }
  }

  /** Rank 1 ends rank 0, which waits for it with a large array. */
  static final class Hook {
    public static void main(String[] args) throws Exception {
      Calls.init();
      long[] process = {ProcessHandle.current().pid()};
      Calls.bcast(WORLD, new Side(process, 1, MPI.LONG), 0);
      if (Calls.rank() == 0) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> save(Path.of(args[0]))));
        Calls.send(WORLD, null, 0, MPI.INT, 1, 0);
        Calls.allreduce(WORLD, new int[LARGE], Side.ints(new int[LARGE], LARGE), MPI.SUM);
      } else {
        Calls.recv(WORLD, null, 0, MPI.INT, 0, 0);
        Thread.sleep(200);
        ProcessHandle.of(process[0]).orElseThrow().destroy();
        Checks.awaitFile(Path.of(args[0]));
        Calls.abort(1);
      }
    }

    private static void save(Path file) {
      for (int i = 0; i < 2000; i++) {
        sink = new byte[LARGE];
      }
      file.toFile().mkdir();
    }
  }
}
