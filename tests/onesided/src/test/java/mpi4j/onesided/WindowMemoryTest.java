package mpi4j.onesided;

import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INFO_NULL;
import static mpi.MPI.INT;
import static mpi.MPI.LONG;
import static mpi4j.onesided.Checks.array;
import static mpi4j.onesided.Checks.ints;
import static mpi4j.onesided.Checks.longs;
import static mpi4j.onesided.Checks.next;
import static mpi4j.onesided.Checks.rank;
import static mpi4j.onesided.Checks.refused;
import static mpi4j.onesided.Checks.size;
import static mpi4j.onesided.Checks.survivesCollection;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import mpi.Errhandler;
import mpi.Group;
import mpi.Info;
import mpi.MPI;
import mpi.Win;
import mpi4j.junit.MpiTest;

/** Making and freeing windows, their facts, and how long their memory lives. */
class WindowMemoryTest {
  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void factsAreInBytes() {
    IntBuffer base = MPI.newIntBuffer(10);
    try (Win win = new Win(base, 10, 1, INFO_NULL, COMM_WORLD)) {
      assertEquals(40, win.getAttr(MPI.WIN_SIZE));
      assertEquals(4, win.getAttr(MPI.WIN_DISP_UNIT));
      assertEquals(Win.getAddress(base), win.getAttr(MPI.WIN_BASE));
      assertEquals(40, win.getSize(next()));
      assertEquals(MPI.IDENT, Group.compare(win.getGroup(), COMM_WORLD.getGroup()));
    }
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void namesAttributesHintsAndHandlersAreKept() {
    try (Win win = Win.allocate(8, 1, INFO_NULL, COMM_WORLD)) {
      assertEquals("", win.getName());
      win.setName("halo");
      assertEquals("halo", win.getName());

      int key = Win.createKeyval();
      win.setAttr(key, "value");
      assertEquals("value", win.getAttr(key));
      win.deleteAttr(key);
      assertNull(win.getAttr(key));
      Win.freeKeyval(key);
      refused(MPI.ERR_KEYVAL, () -> win.getAttr(key));

      Info hints = new Info();
      hints.set("accumulate_ops", "same_op_no_op");
      win.setInfo(hints);
      win.setInfo(INFO_NULL);
      String kept = win.getInfo().get("accumulate_ops");
      assertTrue(kept == null || kept.equals("same_op_no_op"), kept);

      Errhandler before = win.getErrhandler();
      win.setErrhandler(MPI.ERRORS_ARE_FATAL);
      win.setErrhandler(before);
      refused(MPI.ERR_OTHER, () -> win.callErrhandler(MPI.ERR_OTHER));
      refused(MPI.ERR_RMA_SYNC, win::unlockAll);
    }
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void theAllocatingConstructorLeavesItsBufferAlone() {
    LongBuffer base = longs(7);
    for (int flavor : new int[] {Win.FLAVOR_PRIVATE, Win.FLAVOR_SHARED}) {
      try (Win win = new Win(3, 2, INFO_NULL, COMM_WORLD, base, flavor);
          Win fromEmpty = new Win(3, 1, INFO_NULL, COMM_WORLD, MPI.newIntBuffer(0), flavor)) {
        assertEquals(24, win.getBuffer().capacity());
        assertEquals(16, win.getAttr(MPI.WIN_DISP_UNIT));
        assertEquals(12, fromEmpty.getAttr(MPI.WIN_SIZE));
        assertEquals(7, base.get(0));
      }
    }
    refused(MPI.ERR_ARG, () -> new Win(3, 1, INFO_NULL, COMM_WORLD, base, 2));
  }

  @MpiTest(timeoutSeconds = 20)
  void badMemoryIsRefused() {
    refused(MPI.ERR_SIZE, () -> new Win(ints(0), 2, 1, INFO_NULL, COMM_WORLD));
    refused(MPI.ERR_SIZE, () -> Win.allocate(-1, 1, INFO_NULL, COMM_WORLD));
    refused(MPI.ERR_DISP, () -> new Win(ints(0), 1, 0, INFO_NULL, COMM_WORLD));
    refused(MPI.ERR_BUFFER, () -> new Win(IntBuffer.allocate(1), 1, 1, INFO_NULL, COMM_WORLD));
    refused(MPI.ERR_BUFFER, () -> new Win(ints(0).asReadOnlyBuffer(), 1, 1, INFO_NULL, COMM_WORLD));
    refused(MPI.ERR_BUFFER, () -> new Win(null, 1, 1, INFO_NULL, COMM_WORLD));
    refused(MPI.ERR_COMM, () -> new Win(INFO_NULL, null));
    refused(MPI.ERR_NO_MEM, () -> Win.allocateShared(1L << 46, 1, INFO_NULL, COMM_WORLD));
    try (Win win = Win.allocate(8, 1, INFO_NULL, COMM_WORLD)) {
      refused(MPI.ERR_RMA_FLAVOR, () -> win.getBuffer(next()));
      refused(MPI.ERR_RMA_FLAVOR, () -> win.attach(ints(0), 1));
      refused(MPI.ERR_RMA_RANGE, () -> win.getBuffer(rank(), 4, 5));
      refused(MPI.ERR_RMA_RANGE, () -> win.getBuffer(rank(), -1, 1));
    }
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void neighboursShareMemoryThatOutlivesTheWindow() {
    Win win = Win.allocateShared(rank() == 0 ? 5001 : 12, 1, INFO_NULL, COMM_WORLD);
    ByteBuffer own = win.getBuffer().putInt(4, 100 + rank());
    IntBuffer theirs = win.getBuffer(next()).slice(4, 4).order(own.order()).asIntBuffer();
    win.fence(0);
    assertEquals(100 + next(), theirs.get(0));
    win.free();
    System.gc();
    assertEquals(100 + next(), theirs.get(0));
    assertEquals(1, own.putInt(8, 1).getInt(8));
    refused(MPI.ERR_WIN, win::getBuffer);
    refused(MPI.ERR_WIN, win::getName);
    refused(MPI.ERR_WIN, win::free);
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void aWindowMayExceedTwoGibibytesAndARankMayGiveNothing() {
    long end = 3L << 30;
    try (Win win = Win.allocate(rank() == 0 ? end : 0, 1, INFO_NULL, COMM_WORLD)) {
      win.fence(0);
      win.put(ints(rank() + 1), 1, INT, 0, end - 4 - 4 * rank(), 1, INT);
      win.fence(0);
      if (rank() == 0) {
        assertEquals(end, win.getAttr(MPI.WIN_SIZE));
        assertEquals(size(), win.getBuffer(0, end - 4L * size(), 4).getInt(0));
        refused(MPI.ERR_SIZE, win::getBuffer);
      } else {
        assertEquals(0, win.getBuffer().capacity());
      }
    }
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void buffersLiveExactlyAsLongAsMpiMayUseThem() {
    List<WeakReference<IntBuffer>> all = new ArrayList<>();
    Supplier<IntBuffer> dropped =
        () -> {
          IntBuffer buffer = ints(3);
          all.add(new WeakReference<>(buffer));
          return buffer;
        };
    Win win = new Win(dropped.get(), 1, 1, INFO_NULL, COMM_WORLD);
    Win dynamic = new Win(INFO_NULL, COMM_WORLD);
    dynamic.attach(dropped.get(), 1);
    win.lockAll(0);
    win.fetchAndOp(dropped.get(), dropped.get(), INT, next(), 0, MPI.SUM);
    assertEquals(
        List.of(true, true, true, true), all.stream().map(Checks::survivesCollection).toList());
    win.unlockAll();
    assertEquals(
        List.of(true, true, false, false), all.stream().map(Checks::survivesCollection).toList());
    win.free();
    dynamic.free();
    assertFalse(survivesCollection(all.get(0)) || survivesCollection(all.get(1)));
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void detachedMemoryIsOutOfReach() {
    try (Win win = new Win(INFO_NULL, COMM_WORLD)) {
      IntBuffer memory = ints(0, 0);
      long[] addresses = new long[size()];
      addresses[rank()] = Win.getAddress(memory);
      win.attach(memory, 2);
      refused(MPI.ERR_RMA_ATTACH, () -> win.attach(MPI.slice(memory, 1), 1));
      COMM_WORLD.allGather(addresses, 1, LONG);
      win.fence(0);
      win.put(ints(4), 1, INT, next(), addresses[next()] + 4, 1, INT);
      win.fence(0);
      win.detach(memory);
      COMM_WORLD.barrier();
      refused(MPI.ERR_RMA_RANGE, () -> win.put(ints(5), 1, INT, next(), addresses[next()], 1, INT));
      refused(MPI.ERR_BASE, () -> win.detach(memory));
      assertArrayEquals(new int[] {0, 4}, array(memory));
    }
  }

  @MpiTest(timeoutSeconds = 20)
  void freeingThrowsWhileAnotherThreadIsInTheWindow() throws InterruptedException {
    Win win = Win.allocate(8, 1, INFO_NULL, COMM_WORLD);
    Group other = COMM_WORLD.getGroup().incl(new int[] {next()});
    if (rank() == 0) {
      win.post(other, 0);
      Thread waiter = new Thread(win::waitFor);
      waiter.start();
      for (int seen = 0; seen < 5; Thread.sleep(20)) {
        StackTraceElement[] stack = waiter.getStackTrace();
        seen =
            stack.length > 0
                    && stack[0].getMethodName().equals("waitFor")
                    && stack[0].isNativeMethod()
                ? seen + 1
                : 0;
      }
      refused(MPI.ERR_WIN, win::free);
      COMM_WORLD.barrier();
      waiter.join();
      assertEquals(6, win.getBuffer().getInt(0));
    } else {
      COMM_WORLD.barrier();
      win.start(other, 0);
      win.put(ints(6), 1, INT, 0, 0, 1, INT);
      win.complete();
    }
    win.free();
  }
}
