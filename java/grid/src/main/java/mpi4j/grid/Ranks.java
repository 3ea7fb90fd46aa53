package mpi4j.grid;

import com.sun.management.OperatingSystemMXBean;
import java.io.File;
import java.lang.invoke.VarHandle;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import mpi4j.Communicator;
import mpi4j.grid.GridException.Reason;
import mpi4j.internal.Communicators;
import mpi4j.internal.Span;
import mpi4j.internal.Window;
import mpi4j.topology.CommTopology;
import mpi4j.typed.TypedComm;

/**
 * The team of a communicator. The first rank of each node owns its pages.
 *
 * <p>A window's memory outlives it for as long as it is referred to. So an open grid keeps only the
 * windows through which other nodes read, and without those, closing waits for nobody: a rank that
 * leaves a {@code try} with an exception gets to report it, wherever the others are waiting.
 */
final class Ranks implements Team {
  /** Pages go back to the system when they are collected, and this many are worth a collection. */
  private static final long BYTES_WORTH_COLLECTING = 256 << 20;

  private final long comm;
  private final TypedComm ranks;
  private final CommTopology topology;
  private final long nodeComm;
  private final List<Window> shared = new ArrayList<>();
  private final List<Window> exposed = new ArrayList<>();
  private long bytesHeld;

  Ranks(Communicator given) {
    if (Communicators.isInter(given.engineHandle())) {
      throw new GridException(Reason.OPTIONS, "a grid cannot span an intercommunicator: merge it");
    }
    long own = Communicators.duplicate(given.engineHandle());
    Communicators.setFatal(own, false);
    Communicators.declareOurs(own);
    comm = own;
    ranks = TypedComm.of(() -> own);
    topology = CommTopology.discover(() -> own);
    nodeComm = topology.getNodeComm().engineHandle();
  }

  @Override
  public int nodes() {
    return topology.getDimensions()[0];
  }

  @Override
  public int node() {
    return topology.getCoordinates()[0];
  }

  @Override
  public Room room() {
    long memory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    // Pages take their room only when they are written, and lack of it is then a SIGBUS.
    long sharedMemory = new File("/dev/shm").getUsableSpace();
    return Communicators.size(nodeComm) > 1 && sharedMemory < memory
        ? new Room(sharedMemory, "/dev/shm")
        : new Room(memory, "its memory");
  }

  @Override
  public <T> T agree(Supplier<T> step) {
    T result = null;
    GridException failure = null;
    try {
      result = step.get();
    } catch (GridException e) {
      failure = e;
    } catch (OutOfMemoryError e) {
      failure = new GridException(Reason.MEMORY, "the heap (-Xmx) is too small for the grid", e);
    } catch (RuntimeException | Error e) {
      failure = new GridException(Reason.MPI, e.toString(), e);
    }
    int culprit = ranks.min(failure == null ? ranks.size() : ranks.rank());
    if (culprit < ranks.size()) {
      throw failureOf(culprit, failure);
    }
    return result;
  }

  /** Returns the failure of one rank on all, with this rank's own, if any, as its cause. */
  private GridException failureOf(int culprit, GridException own) {
    int reason = ranks.max(ranks.rank() == culprit ? own.getReason().ordinal() : 0);
    String text = ranks.broadcast(own == null ? null : own.getMessage(), culprit);
    return new GridException(Reason.values()[reason], text + " (on rank " + culprit + ")", own);
  }

  @Override
  public boolean isSameEverywhere(int number) {
    return ranks.min(number) == ranks.max(number);
  }

  @Override
  public ByteBuffer[] allocate(int[] sizes, Source source) {
    return agree(
        () -> {
          int first = shared.size();
          try {
            for (int size : sizes) {
              shared.add(Window.allocate(nodeComm, topology.isLeader() ? size : 0, 1, true, null));
              bytesHeld += size;
            }
            ByteBuffer[] pages = new ByteBuffer[sizes.length];
            Arrays.setAll(pages, page -> shared.get(first + page).memory(0, 0, sizes[page]));
            return pages;
          } catch (RuntimeException e) {
            throw source.failure(
                "MPI cannot share memory on a node: use CACHE or PASS_THROUGH storage", e);
          }
        });
  }

  @Override
  public void load(long pieces, LongConsumer loader) {
    int rank = Communicators.rank(nodeComm);
    int size = Communicators.size(nodeComm);
    agree(
        () -> {
          for (long piece = rank; piece < pieces; piece += size) {
            loader.accept(piece);
          }
          VarHandle.releaseFence();
          return null;
        });
    VarHandle.acquireFence();
  }

  @Override
  public Remote expose(ByteBuffer[] pages, Source source) {
    int first = exposed.size();
    for (int page = 0; page < pages.length && nodes() > 1; page++) {
      ByteBuffer own = topology.isLeader() ? pages[page] : null;
      exposed.add(agree(() -> expose(own, source)));
    }
    int[] nodeOfRank = topology.getNodeOfRanks();
    int[] leaders = new int[nodes()];
    for (int rank = nodeOfRank.length - 1; rank >= 0; rank--) {
      leaders[nodeOfRank[rank]] = rank;
    }
    return new Fetcher(List.copyOf(exposed.subList(first, exposed.size())), leaders, source);
  }

  private Window expose(ByteBuffer page, Source source) {
    try {
      return Window.create(comm, page, page == null ? 0 : page.capacity(), 1, null);
    } catch (RuntimeException e) {
      throw source.failure(
          "this MPI cannot make a window across nodes, which DISTRIBUTED storage needs: use FULL,"
              + " CACHE or PASS_THROUGH",
          e);
    }
  }

  @Override
  public void endOpening() {
    shared.forEach(Window::free);
    shared.clear();
    topology.close();
    Communicators.free(comm);
  }

  @Override
  @SuppressWarnings("try") // A span is only closed.
  public void close() {
    try (Span span = Span.ofCaller()) {
      exposed.forEach(Window::close);
    }
    if (bytesHeld >= BYTES_WORTH_COLLECTING) {
      System.gc();
    }
  }
}
