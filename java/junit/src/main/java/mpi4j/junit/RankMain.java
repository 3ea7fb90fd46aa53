package mpi4j.junit;

import java.io.IOException;
import java.net.ConnectException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import mpi4j.internal.Call;
import mpi4j.internal.Handles;
import mpi4j.internal.Lifecycle;
import mpi4j.internal.Numbering;
import mpi4j.internal.Operation;
import mpi4j.internal.StatusFactory;
import mpi4j.junit.Event.Kind;

/** The program of a rank that we start. Tests run on its main thread, which calls Init. */
final class RankMain implements Peers {
  private static final int PROBES_PER_WAKING = 16;
  private static final int UNUSUAL_TAG = 32_749;

  private final Thread main = Thread.currentThread();
  private final BlockingQueue<Object> orders = new LinkedBlockingQueue<>();
  private final Path folder;
  private final Link link;

  private RankMain(Path folder) throws IOException {
    this.folder = folder;
    try {
      link = new Link(SocketChannel.open(UnixDomainSocketAddress.of(folder.resolve(Ranks.SOCKET))));
    } catch (ConnectException supervisorIsGone) {
      Ranks.delete(folder);
      throw supervisorIsGone;
    }
  }

  /** Takes the folder of the job. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    new RankMain(Path.of(arguments[0])).serve();
    // Threads that tests have left running must not keep the rank alive.
    System.exit(0);
  }

  private void serve() throws InterruptedException {
    try {
      // These come first, since classes of the runtime read their settings as they are loaded.
      ((Map<?, ?>) link.receive()).forEach(System.getProperties()::putIfAbsent);
    } catch (IOException supervisorIsGone) {
      die();
    }
    Stacks.startBystander(this::listen);

    Lifecycle.init(Numbering.THREAD_MULTIPLE);
    Lifecycle.hold(true);
    tell(Event.of(Kind.CONNECTED, Lifecycle.worldRank()));
    while (orders.take() instanceof Batch batch) {
      RankRun.run(batch, this);
      Thread.interrupted();
    }
    Lifecycle.hold(false);
    Lifecycle.finish();
    endChildren();
  }

  private void listen() {
    try {
      while (true) {
        Object order = link.receive();
        if (order == Order.SHOW_STACKS) {
          tell(Event.of(Kind.STACKS, Stacks.of(main)));
        } else {
          orders.add(order);
        }
      }
    } catch (IOException supervisorIsGone) {
      die();
    }
  }

  /** The kernel closes the socket however the supervisor ends, so no rank outlives it. */
  private void die() {
    try {
      endChildren();
      Ranks.delete(folder);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private static void endChildren() {
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
  }

  @Override
  public Order reach(Event step) {
    tell(step);
    return step.kind() == Kind.ENDED ? Order.GO_ON : (Order) awaitOthers();
  }

  /** Keeps MPI moving meanwhile: another rank may wait for the rest of a buffered send. */
  private Object awaitOthers() {
    while (true) {
      try {
        Object order = orders.poll(2, TimeUnit.MILLISECONDS);
        if (order != null) {
          return order;
        }
      } catch (InterruptedException leftByTheTest) {
        continue;
      }
      for (int i = 0; i < PROBES_PER_WAKING; i++) {
        // MPICH 5 moves nothing for a probe on self, and no library for one that finds a message.
        Call.of(Operation.PROBE, Handles.WORLD)
            .from(Lifecycle.worldRank(), UNUSUAL_TAG)
            .test(StatusFactory.NONE);
      }
    }
  }

  @Override
  public void tell(Event event) {
    System.out.flush();
    System.err.flush();
    try {
      link.send(event);
    } catch (IOException supervisorIsGone) {
      die();
    }
  }
}
