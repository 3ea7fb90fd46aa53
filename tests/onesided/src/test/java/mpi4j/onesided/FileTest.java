package mpi4j.onesided;

import static mpi.MPI.BYTE;
import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INFO_NULL;
import static mpi.MPI.INT;
import static mpi.MPI.LONG;
import static mpi4j.onesided.Checks.array;
import static mpi4j.onesided.Checks.committed;
import static mpi4j.onesided.Checks.ints;
import static mpi4j.onesided.Checks.rank;
import static mpi4j.onesided.Checks.refused;
import static mpi4j.onesided.Checks.size;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Errhandler;
import mpi.File;
import mpi.FileView;
import mpi.Group;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Status;
import mpi4j.junit.MpiTest;

/** Files. Expected contents are read and written with Java's own I/O. */
class FileTest extends InCommonFolder {
  /** Returns the file with the ints from 0 on, seen as ints. */
  private File openCounting(int count) throws IOException {
    COMM_WORLD.barrier();
    if (rank() == 0) {
      ByteBuffer bytes = ByteBuffer.allocate(4 * count).order(ByteOrder.nativeOrder());
      bytes.asIntBuffer().put(IntStream.range(0, count).toArray());
      Files.write(Path.of(name), bytes.array());
    }
    COMM_WORLD.barrier();
    File file = open();
    file.setView(0, INT, INT, "native");
    return file;
  }

  private int[] contents() throws IOException {
    return array(ByteBuffer.wrap(bytes()).order(ByteOrder.nativeOrder()).asIntBuffer());
  }

  /** The ints that this rank moves in a step, which are also their offsets. */
  private static int[] pair(int step) {
    int first = 2 * (step * size() + rank());
    return new int[] {first, first + 1};
  }

  private static int count(Request request) {
    return request.waitStatus().getCount(INT);
  }

  @MpiTest(ranks = 2, timeoutSeconds = 20)
  void waitAllAdvancesACollectiveWriteBehindAReceiveThatDependsOnIt() throws IOException {
    int[] got = new int[1];
    try (File file = open()) {
      file.setView(4L * rank(), INT, committed(Datatype.createVector(2, 1, 2, INT)), "native");
      Request write = file.iWriteAll(new int[] {rank(), 2 + rank()}, 2, INT);
      if (rank() == 0) {
        Request.waitAll(new Request[] {COMM_WORLD.iRecv(got, 1, INT, 1, 0), write});
        assertEquals(7, got[0]);
      } else {
        write.waitFor();
        COMM_WORLD.send(new int[] {7}, 1, INT, 0, 0);
      }
    }
    assertArrayEquals(new int[] {0, 1, 2, 3}, contents());
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void everyWriteAtAnOffsetOrOwnPositionLandsThere() throws IOException {
    try (File file = open()) {
      file.setView(0, INT, INT, "native");
      List<Function<int[], Status>> writes =
          List.of(
              it -> file.write(it, 2, INT),
              it -> file.writeAll(ints(it), 2, INT),
              it -> file.iWrite(it, 2, INT).waitStatus(),
              it -> file.iWrite(ints(it), 2, INT).waitStatus(),
              it -> file.iWriteAll(ints(it), 2, INT).waitStatus(),
              it -> {
                file.writeAllBegin(it, 2, INT);
                return file.writeAllEnd(it);
              },
              it -> file.writeAt(it[0], it, 2, INT),
              it -> file.writeAtAll(it[0], IntBuffer.wrap(it), 2, INT),
              it -> file.iWriteAt(it[0], ints(it), 2, INT).waitStatus(),
              it -> file.iWriteAtAll(it[0], ints(it), 2, INT).waitStatus(),
              it -> {
                file.writeAtAllBegin(it[0], it, 2, INT);
                return file.writeAtAllEnd(it);
              });
      for (int step = 0; step < writes.size(); step++) {
        int[] data = pair(step);
        file.seek(step < 6 ? data[0] : 0, MPI.SEEK_SET);
        assertEquals(2, writes.get(step).apply(data).getCount(INT), "write " + step);
        assertEquals(step < 6 ? data[0] + 2 : 0, file.getPosition(), "write " + step);
      }
    }
    assertArrayEquals(IntStream.range(0, 22 * size()).toArray(), contents());
  }

  /** Each reads from an offset into four ints. */
  private static List<BiFunction<Integer, IntBuffer, Status>> reads(File file) {
    return List.of(
        (at, it) -> file.read(it, 4, INT),
        (at, it) -> file.readAll(it, 4, INT),
        (at, it) -> file.iRead(it, 4, INT).waitStatus(),
        (at, it) -> file.iReadAll(it, 4, INT).waitStatus(),
        (at, it) -> {
          file.readAllBegin(it, 4, INT);
          return file.readAllEnd(it);
        },
        (at, it) -> file.readAt(at, it, 4, INT),
        (at, it) -> file.readAtAll(at, it, 4, INT),
        (at, it) -> file.iReadAt(at, it, 4, INT).waitStatus(),
        (at, it) -> file.iReadAtAll(at, it, 4, INT).waitStatus(),
        (at, it) -> {
          file.readAtAllBegin(at, it, 4, INT);
          return file.readAtAllEnd(it);
        });
  }

  private static void checkReads(File file, int[] visible) {
    var reads = reads(file);
    for (int kind = 0; kind < reads.size(); kind++) {
      for (int left : new int[] {5, 1 + rank(), 3 * rank(), -2}) {
        for (IntBuffer into :
            List.of(ints(-1, -1, -1, -1), IntBuffer.wrap(new int[] {-1, -1, -1, -1}))) {
          int at = visible.length - left;
          int[] expected =
              IntStream.range(at, at + 4).map(i -> i < visible.length ? visible[i] : -1).toArray();
          String what = "read " + kind + " of " + left + " into " + into;
          file.seek(at, MPI.SEEK_SET);
          Status status = reads.get(kind).apply(at, into);
          assertArrayEquals(expected, array(into), what);
          assertEquals(Math.max(0, Math.min(4, left)), status.getCount(INT), what);
        }
      }
    }
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void everyReadStopsAtTheEndAndLeavesTheRestUntouched() throws IOException {
    try (File file = openCounting(21)) {
      checkReads(file, IntStream.range(0, 21).toArray());
    }
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void soDoesEveryReadThroughAViewWithGaps() throws IOException {
    try (File file = openCounting(21)) {
      file.setView(4, INT, columns(1, 6, 3 * rank(), 3), "native");
      int[] visible = IntStream.range(1, 21).filter(i -> (i - 1) % 6 / 3 == rank()).toArray();
      checkReads(file, visible);
      file.seek(-1, MPI.SEEK_END);
      assertEquals(visible.length - 1, file.getPosition());
      file.seek(-3, MPI.SEEK_CUR);
      assertEquals(visible.length - 4, file.getPosition());
      assertEquals(4L * visible[4], file.getByteOffset(4));
    }
  }

  private static Datatype columns(int rows, int width, int first, int count) {
    return committed(
        Datatype.createSubarray(
            new int[] {rows, width},
            new int[] {rows, count},
            new int[] {0, first},
            MPI.ORDER_C,
            INT));
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void aShortReadMayEndInsideAnItem() throws IOException {
    Datatype everyOther = committed(Datatype.createVector(3, 1, 2, INT));
    try (File file = openCounting(4)) {
      int[] array = {-1, -1, -1, -1, -1};
      IntBuffer direct = ints(array);
      assertEquals(2, file.readAt(2, array, 1, everyOther).getElements(everyOther));
      assertEquals(2, count(file.iReadAt(2, direct, 1, everyOther)));
      assertArrayEquals(new int[] {2, -1, 3, -1, -1}, array);
      assertArrayEquals(array, array(direct));
    }
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void subarrayViewsAssembleAMatrix() throws IOException {
    int rows = 300;
    int width = 3 * size();
    int[] block = IntStream.range(0, rows * width).filter(i -> i % width / 3 == rank()).toArray();
    Datatype view = columns(rows, width, 3 * rank(), 3);
    for (int kind = 0; kind < 4; kind++) {
      try (File file = open()) {
        file.setSize(0);
        file.setView(0, INT, view, "native", INFO_NULL);
        int written =
            switch (kind) {
              case 0 -> file.writeAll(block, block.length, INT).getCount(INT);
              case 1 -> file.write(block, block.length, INT).getCount(INT);
              case 2 -> count(file.iWriteAll(block, block.length, INT));
              default -> count(file.iWrite(block, block.length, INT));
            };
        assertEquals(block.length, written, "write " + kind);
        file.sync();
        COMM_WORLD.barrier();
        file.sync();
        int[] back = new int[block.length];
        assertEquals(block.length, count(file.iReadAtAll(0, back, back.length, INT)));
        assertArrayEquals(block, back, "write " + kind);
        assertSame(view, file.getView().getFileType());
      }
      assertArrayEquals(IntStream.range(0, rows * width).toArray(), contents(), "write " + kind);
    }
  }

  @MpiTest(
      ranks = {2, 3},
      timeoutSeconds = 20)
  void ranksWithLittleAndWithMuchDataWriteTogether() throws IOException {
    int much = 50_000;
    int first = rank() == 0 ? 0 : 1 + (rank() - 1) * much;
    int[] own = IntStream.range(first, 1 + rank() * much).toArray();
    for (FileForm form : FileForm.values()) {
      if (form.isCollective()) {
        try (File file = open()) {
          file.setSize(0);
          assertEquals(
              own.length, form.write(file, 4L * first, own, own.length, INT).getCount(INT));
        }
        assertArrayEquals(IntStream.rangeClosed(0, (size() - 1) * much).toArray(), contents());
      }
    }
  }

  @MpiTest(timeoutSeconds = 20)
  void aRankWithAnEmptyViewTakesPart() throws IOException {
    try (File file = open()) {
      int count = rank() == 0 ? 2 : 0;
      file.setView(0, INT, columns(1, 2, 0, count), "native");
      assertEquals(count, file.writeAll(new int[] {4, 5}, count, INT).getCount(INT));
    }
    assertArrayEquals(new int[] {4, 5}, contents());
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void theSharedPointerServesEachRankInTurn() throws IOException {
    try (File file = open()) {
      file.setView(0, INT, INT, "native");
      assertEquals(2, file.writeOrdered(pair(0), 2, INT).getCount(INT));
      file.writeOrderedBegin(pair(1), 2, INT);
      assertEquals(2, file.writeOrderedEnd(null).getCount(INT));
      COMM_WORLD.barrier();
      assertEquals(1, file.writeShared(new int[] {77}, 1, INT).getCount(INT));
      assertEquals(1, count(file.iWriteShared(ints(77), 1, INT)));
      file.sync();
      COMM_WORLD.barrier();
      assertEquals(6 * size(), file.getPositionShared());
      COMM_WORLD.barrier();

      file.seekShared(0, MPI.SEEK_SET);
      int[] into = new int[2];
      assertEquals(2, file.readOrdered(into, 2, INT).getCount(INT));
      assertArrayEquals(pair(0), into);
      file.readOrderedBegin(into, 2, INT);
      assertEquals(2, file.readOrderedEnd(into).getCount(INT));
      assertArrayEquals(pair(1), into);
      COMM_WORLD.barrier();
      IntBuffer direct = ints(0);
      assertEquals(1, file.readShared(into, 1, INT).getCount(INT));
      assertEquals(1, count(file.iReadShared(direct, 1, INT)));
      assertEquals(List.of(77, 77), List.of(into[0], direct.get(0)));
    }
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void readsAtTheSharedPointerStopAtTheEndToo() throws IOException {
    try (File file = openCounting(3)) {
      List<Function<int[], Status>> reads =
          List.of(
              it -> file.readOrdered(it, 2, INT),
              it -> file.readShared(it, 2, INT),
              it -> file.iReadShared(it, 2, INT).waitStatus());
      for (int kind = 0; kind < reads.size(); kind++) {
        file.seekShared(2, MPI.SEEK_SET);
        int[] into = {-1, -1};
        int[] total = {reads.get(kind).apply(into).getCount(INT)};
        assertArrayEquals(new int[] {total[0] == 1 ? 2 : -1, -1}, into, "read " + kind);
        COMM_WORLD.allReduce(total, 1, INT, MPI.SUM);
        assertEquals(1, total[0], "read " + kind);
      }
    }
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void soDoTheyThroughGapsInTheViewOrInMemory() throws IOException {
    Datatype everyOther = committed(Datatype.createResized(INT, 0, 8));
    try (File file = openCounting(9)) {
      for (FileForm form : List.of(FileForm.SHARED, FileForm.SHARED_STARTED, FileForm.ORDERED)) {
        for (boolean isInView : new boolean[] {true, false}) {
          file.setView(0, INT, isInView ? everyOther : INT, "native");
          file.seekShared(-2, MPI.SEEK_END);
          assertEquals(isInView ? 3 : 7, file.getPositionShared());
          COMM_WORLD.barrier();
          IntBuffer into = ints(-1, -1, -1, -1, -1);
          int[] total = {form.read(file, 0, into, 3, isInView ? INT : everyOther).getCount(INT)};
          int[] last = isInView ? new int[] {6, 8, -1, -1, -1} : new int[] {7, -1, 8, -1, -1};
          int[] expected = total[0] == 0 ? new int[] {-1, -1, -1, -1, -1} : last;
          assertArrayEquals(expected, array(into), form.name());
          COMM_WORLD.allReduce(total, 1, INT, MPI.SUM);
          assertEquals(2, total[0], form.name());
        }
      }
    }
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void aSequentialFileTakesAViewFromItsSharedPosition() throws IOException {
    int mode = MPI.MODE_CREATE | MPI.MODE_WRONLY | MPI.MODE_SEQUENTIAL;
    try (File file = new File(COMM_WORLD, name, mode)) {
      for (int step = 0; step < 3; step++) {
        file.setView(MPI.DISPLACEMENT_CURRENT, INT, INT, "native");
        file.writeOrdered(pair(step), 2, INT);
      }
      refused(MPI.ERR_UNSUPPORTED_OPERATION, () -> file.writeAtAll(0, pair(0), 2, INT));
    }
    assertArrayEquals(IntStream.range(0, 6 * size()).toArray(), contents());
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void preallocatingKeepsWhatTheFileHolds() throws IOException {
    try (File file = openCounting(3)) {
      file.seek(1, MPI.SEEK_SET);
      file.preallocate(20);
      file.preallocate(4);
      assertEquals(1, file.getPosition());
    }
    assertArrayEquals(new int[] {0, 1, 2, 0, 0}, contents());
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void closingFinishesDroppedWrites() throws IOException {
    File file = open();
    file.iWriteAt(8L * rank(), ints(pair(0)), 2, INT).free();
    file.close();
    assertArrayEquals(IntStream.range(0, 2 * size()).toArray(), contents());
    file.close();
    refused(MPI.ERR_FILE, file::getSize);
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void factsAreKept() {
    Info hints = new Info();
    hints.set("cb_buffer_size", "65536");
    try (File file = new File(COMM_WORLD, name, READ_WRITE, hints)) {
      assertEquals(READ_WRITE, file.getAMode());
      assertEquals(MPI.IDENT, Group.compare(file.getGroup(), COMM_WORLD.getGroup()));
      file.setInfo(hints);
      // Open MPI 4.1 reports none of a file's hints.
      String kept = file.getInfo().get("cb_buffer_size");
      assertTrue(
          "65536".equals(kept) || kept == null && MPI.getLibVersion().contains("Open MPI"), kept);
      assertEquals(3, file.getTypeExtent(Datatype.createResized(INT, 4, 12)));

      FileView view = file.getView();
      assertEquals(
          List.of(0L, BYTE, BYTE, "native"),
          List.of(view.getDisp(), view.getEType(), view.getFileType(), view.getDataRep()));
      assertEquals(5, new FileView(5, INT, INT, "native").getDisp());

      file.preallocate(100);
      assertEquals(100, file.getSize());
      COMM_WORLD.barrier();
      file.setSize(10);
      assertEquals(10, file.getSize());

      assertFalse(file.getAtomicity());
      file.setAtomicity(true);
      assertTrue(file.getAtomicity());

      Errhandler before = file.getErrhandler();
      file.setErrhandler(MPI.ERRORS_ARE_FATAL);
      file.setErrhandler(before);
      file.callErrhandler(MPI.ERR_IO);
      refused(MPI.ERR_ARG, () -> file.setSize(-1));
    }
    COMM_WORLD.barrier();
    if (rank() == 0) {
      File.delete(name);
      assertFalse(Files.exists(Path.of(name)));
      assertThrows(MPIException.class, () -> File.delete(name, hints));
    }
  }

  @MpiTest(
      ranks = {1, 2},
      timeoutSeconds = 20)
  void mistakesAreThrownEvenWhereTheWorldsAreFatal() throws IOException {
    COMM_WORLD.setErrhandler(MPI.ERRORS_ARE_FATAL);
    try {
      String message =
          refused(MPI.ERR_NO_SUCH_FILE, () -> new File(COMM_WORLD, name, MPI.MODE_RDONLY));
      assertTrue(message.contains(name), message);
      refused(MPI.ERR_AMODE, () -> new File(COMM_WORLD, name, MPI.MODE_CREATE));
      refused(MPI.ERR_ARG, () -> new File(COMM_WORLD, null, READ_WRITE));
      try (File file = openCounting(2)) {
        refused(MPI.ERR_BUFFER, () -> file.write(new int[1], 2, INT));
        refused(MPI.ERR_BUFFER, () -> file.read(new int[1], 2, INT));
        refused(MPI.ERR_BUFFER, () -> file.iRead(ints(0).asReadOnlyBuffer(), 1, INT));
        refused(MPI.ERR_TYPE, () -> file.write(new byte[3], 3, BYTE));
        refused(MPI.ERR_ARG, () -> file.readAt(-1, new int[1], 1, INT));
        refused(MPI.ERR_ARG, () -> file.seek(-1, MPI.SEEK_CUR));
        refused(MPI.ERR_REQUEST, () -> file.readAllEnd(null));
        refused(MPI.ERR_TYPE, () -> file.setView(0, LONG, INT, "native"));
        refused(
            MPI.ERR_TYPE,
            () -> file.setView(0, INT, committed(Datatype.createVector(2, 1, -1, INT)), "native"));
        refused(MPI.ERR_UNSUPPORTED_DATAREP, () -> file.setView(0, INT, INT, "ebcdic"));
      }
      try (File file = new File(COMM_WORLD, name, MPI.MODE_RDONLY)) {
        refused(MPI.ERR_READ_ONLY, () -> file.write(new int[1], 1, INT));
      }
    } finally {
      COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    }
    assertArrayEquals(new int[] {0, 1}, contents());
  }
}
