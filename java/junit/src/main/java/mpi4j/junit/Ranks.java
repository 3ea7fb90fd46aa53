package mpi4j.junit;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import mpi4j.internal.loader.DebuggedRank;
import mpi4j.junit.Event.Kind;

/** A job that we have started: its processes, their output, and a link to each rank. */
final class Ranks {
  static final String SOCKET = "socket";

  /** The rank of news from the launcher, or from a rank that has not yet said which it is. */
  static final int UNKNOWN = -1;

  /** Linux takes 107 bytes for a socket's path, and we add up to 40 to that of the folder. */
  private static final int LONGEST_FOLDER = 64;

  private static final long OUTPUT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** An event, and the rank that it comes from. */
  record News(int rank, Event event) {}

  final int size;
  final Output output;
  private final Path folder;
  private final ServerSocketChannel server;
  private final Process launcher;
  private final List<Link> links = new CopyOnWriteArrayList<>();
  private final BlockingQueue<News> news = new LinkedBlockingQueue<>();

  /** Null if no rank waits for a debugger. */
  private final DebuggedRank debugged;

  /** The time that does not count for deadlines, because it was the debugger's. */
  private long restedNanos;

  /** Starts the ranks. Each tells when MPI is running. */
  Ranks(int size, Class<?> testClass, DebuggedRank debugged) throws IOException {
    this.size = size;
    this.debugged = debugged;
    Path temporary = Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
    boolean fits = temporary.toString().getBytes().length <= LONGEST_FOLDER;
    folder = Files.createTempDirectory(fits ? temporary : Path.of("/tmp"), "mpi4j-junit");
    server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      server.bind(UnixDomainSocketAddress.of(folder.resolve(SOCKET)), size);
      ProcessBuilder command = RankCommand.of(size, testClass, folder, debugged);
      output = new Output(folder, size);
      // For Ctrl-C, which ends the ranks before they can see that we are gone.
      folder.toFile().deleteOnExit();
      List.of(folder.toFile().listFiles()).forEach(File::deleteOnExit);
      launcher =
          command
              .redirectInput(new File("/dev/null"))
              .redirectErrorStream(true)
              .redirectOutput(Output.launcherFile(folder).toFile())
              .start();
    } catch (IOException e) {
      server.close();
      delete(folder);
      throw e;
    }
    for (int i = 0; i < size; i++) {
      Thread reader = new Thread(this::listen, "mpi4j-junit");
      reader.setDaemon(true);
      reader.start();
    }
    launcher.onExit().thenRun(() -> news.add(new News(UNKNOWN, Event.of(Kind.LOST, null))));
  }

  private void listen() {
    int rank = UNKNOWN;
    try (var channel = server.accept()) {
      Link link = new Link(channel);
      links.add(link);
      link.send(RankCommand.properties());
      while (true) {
        Event event = (Event) link.receive();
        rank = event.kind() == Kind.CONNECTED ? (Integer) event.detail() : rank;
        news.add(new News(rank, event));
      }
    } catch (IOException gone) {
      news.add(new News(rank, Event.of(Kind.LOST, null)));
    }
  }

  /** Sends to every rank. */
  void send(Object order) {
    for (Link link : links) {
      try {
        link.send(order);
      } catch (IOException gone) {
        // Its reader tells of the loss.
      }
    }
  }

  boolean isDebugged() {
    return debugged != null;
  }

  /** Returns a deadline for {@link #next}, by a clock that rests for a debugger. */
  long after(long millis) {
    return now() + TimeUnit.MILLISECONDS.toNanos(millis);
  }

  private long now() {
    return System.nanoTime() - restedNanos;
  }

  /** Returns the next news, or null at the deadline. */
  News next(long deadline) throws InterruptedException {
    for (long left; (left = deadline - now()) > 0; ) {
      long start = System.nanoTime();
      // A rank that still waits for its debugger has no link yet.
      boolean rests = isDebugged() && (links.size() < size || debugged.isAttached());
      News next = news.poll(Math.min(left, OUTPUT_NANOS), TimeUnit.NANOSECONDS);
      if (next == null) {
        output.show(false);
      }
      restedNanos += rests ? System.nanoTime() - start : 0;
      if (next != null) {
        return next;
      }
    }
    return news.poll();
  }

  /** Returns the launcher's exit status, or null if it is still running after so many seconds. */
  Integer awaitExit(int seconds) throws InterruptedException {
    return launcher.waitFor(seconds, TimeUnit.SECONDS) ? launcher.exitValue() : null;
  }

  /** Kills the ranks. The launcher is left to clear its shared memory and session folder away. */
  void kill() {
    output.show(true);
    launcher.descendants().toList().forEach(ProcessHandle::destroyForcibly);
  }

  /** Ends whatever is left of the job. */
  void dispose() {
    launcher.descendants().toList().forEach(ProcessHandle::destroyForcibly);
    launcher.destroyForcibly().onExit().join();
    try {
      server.close();
      for (Link link : links) {
        link.channel().close();
      }
      output.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      delete(folder);
    }
  }

  /** Deletes the folder of a job, which several ranks may try at once. */
  static void delete(Path folder) {
    File[] files = folder.toFile().listFiles();
    for (File file : files == null ? new File[0] : files) {
      file.delete();
    }
    folder.toFile().delete();
  }
}
