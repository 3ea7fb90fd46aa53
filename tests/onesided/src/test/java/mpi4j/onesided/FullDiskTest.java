package mpi4j.onesided;

import static mpi.MPI.BYTE;
import static mpi.MPI.COMM_SELF;
import static mpi.MPI.COMM_WORLD;
import static mpi4j.onesided.Checks.committed;
import static mpi4j.onesided.Checks.rank;
import static mpi4j.onesided.Checks.refused;
import static mpi4j.onesided.Checks.size;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import mpi.Datatype;
import mpi.File;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi4j.support.Job;
import mpi4j.support.Library;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes that find no room: on a disk of one MiB, and under such a limit on a file's size. */
class FullDiskTest {
  private static final int ROOM = 1 << 20;

  /** Open MPI collects the data of a collective write only from three ranks on. */
  private static final int RANKS = Suite.isOpenMpi() ? 3 : 2;

  @TempDir Path folder;

  @Test
  void everyWriteToAFullDiskThrows() {
    runOnSmallDisk("0");
  }

  @Test
  void soDoesEveryWriteWhereTheRanksCannotAgree() {
    runOnSmallDisk("1");
  }

  @Test
  void soDoesEveryWritePastTheLimitOnAFilesSize() {
    Job.Result trial = Job.command("env", "prlimit", "--version").run();
    assumeTrue(trial.status() == 0, "prlimit is not installed");
    assertAllFinish(Job.of(OverTheLimit.class, folder.toString()).ranks(RANKS));
  }

  private void runOnSmallDisk(String mixed) {
    List<Object> command = SmallDisk.at(folder);
    command.addAll(Suite.launcher().command(RANKS));
    command.addAll(SmallDisk.java(OnSmallDisk.class, folder, mixed));
    assertAllFinish(
        Job.command(command)
            .environment("MPI4J_MIXED_JOB", mixed)
            .environment("OMPI_ALLOW_RUN_AS_ROOT", "1")
            .environment("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"));
  }

  private static void assertAllFinish(Job job) {
    Job.Result result = job.timeoutSeconds(40).run().assertSuccess();
    assertEquals(Collections.nCopies(RANKS, "done"), result.sortedLines(), result::toString);
  }

  /** What the ranks of both jobs do. */
  private record Writes(String name, int errorClass, String cause, boolean isMixed) {
    /** More than fits, for each rank. */
    static final byte[] DATA = new byte[2 * ROOM];

    void withFile(Consumer<File> work) {
      // A small buffer makes libraries write in many rounds, as they do for large files.
      Info hints = new Info();
      hints.set("cb_buffer_size", "65536");
      int mode = MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE;
      // A rank whose assertion fails must not wait in close.
      File file = new File(COMM_WORLD, name, mode, hints);
      work.accept(file);
      COMM_WORLD.barrier();
      file.close();
      COMM_WORLD.barrier();
    }

    void fails(String what, Runnable write) {
      MPIException error = assertThrows(MPIException.class, write::run, what);
      assertEquals(errorClass, error.getErrorClass(), what + ": " + error.getMessage());
      assertTrue(namesTheCause(error.getMessage()), error::getMessage);
    }

    boolean namesTheCause(String message) {
      return message.matches("(?s).*(" + cause + ").*");
    }

    /** Shows a rank its own block in each row of the file. */
    static void interleave(File file, int place) {
      Datatype block = Datatype.createContiguous(512, BYTE);
      Datatype row = committed(Datatype.createResized(block, 0, 512 * size()));
      file.setView(512L * place, BYTE, row, "native");
    }

    void failInEveryForm(boolean hasGaps, long size) {
      for (FileForm form : FileForm.values()) {
        // Beside other programs, a rank cannot know which bytes its ordered write will reach.
        if (isMixed && hasGaps && form.isOrdered()) {
          continue;
        }
        withFile(
            file -> {
              file.setSize(size);
              if (hasGaps) {
                interleave(file, form.isShared() ? 0 : rank());
              }
              long offset = hasGaps ? 0 : (long) rank() * DATA.length;
              String what = form + (hasGaps ? " with gaps" : "") + " into " + size + " bytes";
              fails(what, () -> form.write(file, offset, DATA, DATA.length, BYTE));
            });
      }
    }

    /** Only the last rank writes too much. */
    void failOnOneRank() {
      for (FileForm form : FileForm.values()) {
        if (!form.isCollective() || form.isOrdered()) {
          continue;
        }
        withFile(
            file -> {
              interleave(file, rank());
              file.preallocate(4096);
              boolean isLast = rank() == size() - 1;
              Runnable write = () -> form.write(file, 0, DATA, isLast ? DATA.length : 1024, BYTE);
              if (isLast || form.blocks() && !isMixed) {
                fails(form.name(), write);
              } else {
                write.run();
              }
            });
      }
    }

    void failWithoutAWait() {
      withFile(file -> fails("no wait", () -> file.iWriteAt(0, DATA, DATA.length, BYTE)));
      withFile(file -> fails("preallocate", () -> file.preallocate(DATA.length)));
    }

    /** The gaps would not fit, but the data do. */
    void succeedInASparseFile() {
      byte[] own = new byte[16];
      Arrays.fill(own, (byte) (1 + rank()));
      withFile(
          file -> {
            Datatype far = committed(Datatype.createResized(BYTE, 0, ROOM));
            // Else MPICH writes the gaps too.
            Info hints = new Info();
            hints.set("romio_ds_write", "disable");
            file.setView(rank(), BYTE, far, "native", hints);
            assertEquals(16, file.writeAtAll(0, own, 16, BYTE).getCount(BYTE));
            file.sync();
            byte[] back = new byte[16];
            file.readAt(0, back, 16, BYTE);
            assertArrayEquals(own, back);
          });
    }

    /** Rank 0 comes to the request late, so that the start on rank 1 may have to hand out one. */
    void failLate() {
      withFile(
          file -> {
            interleave(file, rank());
            file.preallocate(4096);
            int count = rank() == 1 ? DATA.length : 512;
            String thrown = "";
            Request request = null;
            try {
              request = file.iWriteAtAll(0, DATA, count, BYTE);
            } catch (MPIException e) {
              thrown = e.getMessage();
            }
            COMM_WORLD.barrier();
            boolean isPending = COMM_WORLD.bcastObject(request != null, 1);
            if (isPending) {
              thrown = refused(MPI.ERR_IO, file::sync);
              assertTrue(thrown.contains("was not waited for"), thrown);
            } else {
              file.sync();
            }
            assertEquals(isPending || rank() == 1, namesTheCause(thrown), thrown);
          });
    }
  }

  static final class OnSmallDisk {
    public static void main(String[] args) throws IOException {
      MPI.Init(args);
      boolean isMixed = args[1].equals("1");
      Writes writes =
          new Writes(args[0] + "/data", MPI.ERR_NO_SPACE, "disk is full|No space", isMixed);
      writes.failInEveryForm(false, 0);
      writes.failInEveryForm(true, 0);
      writes.failInEveryForm(false, (long) size() * Writes.DATA.length);
      writes.failInEveryForm(true, (long) size() * Writes.DATA.length);
      writes.failOnOneRank();
      writes.failWithoutAWait();
      // Intel MPI writes the gaps whatever it is told.
      if (!Library.isOneOf(Library.INTEL)) {
        writes.succeedInASparseFile();
      }
      if (!isMixed) {
        writes.failLate();
      }

      if (rank() == 0) {
        Files.write(Path.of(args[0], "filler"), new byte[ROOM]);
      }
      COMM_WORLD.barrier();
      for (FileForm form : FileForm.values()) {
        writes.withFile(
            file ->
                writes.fails(form.name(), () -> form.write(file, rank(), Writes.DATA, 1, BYTE)));
      }
      System.out.println("done");
      MPI.Finalize();
    }
  }

  static final class OverTheLimit {
    public static void main(String[] args) throws Exception {
      MPI.Init(args);
      Writes writes = new Writes(args[0] + "/data", MPI.ERR_IO, "limited to " + ROOM, false);

      // Rank 0 writes nothing itself, but libraries give it the data of the others.
      if (rank() == 0) {
        limit();
      }
      byte[] ones = new byte[ROOM];
      Arrays.fill(ones, (byte) 1);
      for (FileForm form : List.of(FileForm.AT_ALL, FileForm.AT_ALL_STARTED)) {
        writes.withFile(
            file -> {
              Writes.interleave(file, rank());
              int count = rank() == 0 ? 0 : ROOM;
              form.write(file, 0, ones, count, BYTE);
              file.sync();
              byte[] back = new byte[count];
              file.readAt(0, back, count, BYTE);
              assertArrayEquals(Arrays.copyOf(ones, count), back);
            });
      }
      writes.withFile(file -> writes.fails("setSize", () -> file.setSize(ROOM + 1)));

      limit();
      writes.failInEveryForm(false, 0);
      writes.failInEveryForm(true, ROOM);
      writes.failOnOneRank();
      writes.failWithoutAWait();
      try (File own =
          new File(COMM_SELF, args[0] + "/" + rank(), MPI.MODE_CREATE | MPI.MODE_RDWR)) {
        assertEquals(ROOM, own.iWriteAtAll(0, ones, ROOM, BYTE).waitStatus().getCount(BYTE));
        writes.fails("one byte more", () -> own.iWriteAtAll(1, ones, ROOM, BYTE).waitFor());
      }
      System.out.println("done");
      MPI.Finalize();
    }

    private static void limit() throws Exception {
      String process = "--pid=" + ProcessHandle.current().pid();
      assertEquals(0, new ProcessBuilder("prlimit", process, "--fsize=" + ROOM).start().waitFor());
    }
  }
}
