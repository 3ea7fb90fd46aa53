package mpi4j.onesided;

import static mpi.MPI.BYTE;
import static mpi.MPI.COMM_SELF;
import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INT;
import static mpi4j.onesided.Checks.committed;
import static mpi4j.onesided.Checks.rank;
import static mpi4j.onesided.Checks.refused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.Datatype;
import mpi.File;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.function.Executable;

/** Collective calls on files whose ranks disagree, or of which only one rank is wrong. */
class FileAgreementTest extends InCommonFolder {
  private static <T> T onRankOne(T there, T elsewhere) {
    return rank() == 1 ? there : elsewhere;
  }

  private static void refusedFor(int errorClass, String cause, Executable call) {
    String message = refused(errorClass, call);
    assertTrue(message.contains(cause), message);
  }

  @MpiTest(
      ranks = {2, 3},
      timeoutSeconds = 20)
  void differentFilesAreRefusedOnAllRanks() throws IOException {
    Path other = folder.resolve("other");
    String own = onRankOne(other.toString(), name);
    String cause = "\"" + other + "\" is not the file \"" + name + "\"";
    refusedFor(MPI.ERR_NOT_SAME, cause, () -> new File(COMM_WORLD, own, READ_WRITE));
    assertFalse(Files.exists(Path.of(name)) || Files.exists(other));
    COMM_WORLD.barrier();

    Files.write(Path.of(own), new byte[] {1});
    COMM_WORLD.barrier();
    refusedFor(MPI.ERR_NOT_SAME, cause, () -> new File(COMM_WORLD, own, MPI.MODE_RDONLY));
    refusedFor(MPI.ERR_NOT_SAME, cause, () -> new File(COMM_WORLD, own, READ_WRITE));
    assertArrayEquals(new byte[] {1}, bytes());
  }

  @MpiTest(timeoutSeconds = 20)
  void spellingsOfOneFileShareItAndItsPosition() throws IOException {
    Path file = Path.of(name);
    Path link = folder.resolve("link");
    Path hard = folder.resolve("hard");
    if (rank() == 0) {
      Files.createSymbolicLink(link, file.getFileName());
      Files.createSymbolicLink(folder.resolve("here"), folder);
    }
    Path relative = Path.of("").toAbsolutePath().relativize(file);
    for (Path spelling : List.of(relative, link, folder.resolve("here/./data"), hard)) {
      for (int speller = 0; speller < 2; speller++) {
        if (rank() == 0) {
          Files.deleteIfExists(file);
          if (spelling == hard) {
            Files.deleteIfExists(hard);
            Files.createLink(hard, Files.createFile(file));
          }
        }
        COMM_WORLD.barrier();
        String own = rank() == speller ? spelling.toString() : name;
        try (File opened = new File(COMM_WORLD, own, READ_WRITE)) {
          opened.writeOrdered(new byte[] {(byte) rank()}, 1, BYTE);
          opened.writeShared(new byte[] {9}, 1, BYTE);
        }
        assertArrayEquals(new byte[] {0, 1, 9, 9}, bytes(), spelling.toString());
      }
    }
  }

  @MpiTest(timeoutSeconds = 20)
  void anOpeningThatOneRankGetsWrongThrowsOnAll() {
    int mode = onRankOne(MPI.MODE_RDONLY, READ_WRITE);
    refusedFor(MPI.ERR_NOT_SAME, "access modes", () -> new File(COMM_WORLD, name, mode));
    refusedFor(MPI.ERR_AMODE, "mode 0", () -> new File(COMM_WORLD, name, onRankOne(0, READ_WRITE)));
    refusedFor(MPI.ERR_ARG, "null", () -> new File(COMM_WORLD, onRankOne(null, name), READ_WRITE));
    refusedFor(
        MPI.ERR_BAD_FILE, "empty", () -> new File(COMM_WORLD, onRankOne("", name), READ_WRITE));
    Info hints = new Info();
    hints.set("cb_nodes", "1");
    refusedFor(
        MPI.ERR_NOT_SAME,
        "hints",
        () -> new File(COMM_WORLD, name, READ_WRITE, onRankOne(hints, MPI.INFO_NULL)));
    String nowhere = folder.resolve("missing/data").toString();
    refusedFor(MPI.ERR_NO_SUCH_FILE, nowhere, () -> new File(COMM_WORLD, nowhere, READ_WRITE));
    assertFalse(Files.exists(Path.of(name)));

    int exclusive = READ_WRITE | MPI.MODE_EXCL;
    try (File file = new File(COMM_WORLD, name, exclusive)) {
      assertEquals(exclusive, file.getAMode());
    }
    refusedFor(MPI.ERR_FILE_EXISTS, name, () -> new File(COMM_WORLD, name, exclusive));
    assertTrue(Files.exists(Path.of(name)));
  }

  @MpiTest(timeoutSeconds = 20)
  void aLongNameWorksOrIsRefused() throws IOException {
    name = folder.resolve("x".repeat(200)).resolve("y".repeat(100)).toString();
    Files.createDirectories(Path.of(name).getParent());
    if (MPI.getLibVersion().startsWith("Open MPI v4")) {
      refusedFor(MPI.ERR_BAD_FILE, "use a relative name", this::open);
    } else {
      open().close();
      assertEquals(0, bytes().length);
    }
  }

  @MpiTest(timeoutSeconds = 20)
  void aSettingThatOneRankGetsWrongThrowsOnAllAndChangesNothing() throws IOException {
    try (File file = open()) {
      refusedFor(MPI.ERR_ARG, "-1", () -> file.setSize(onRankOne(-1, 8)));
      refusedFor(MPI.ERR_NOT_SAME, "sizes, from 4 to 8", () -> file.setSize(onRankOne(4, 8)));
      refusedFor(MPI.ERR_NOT_SAME, "sizes", () -> file.preallocate(onRankOne(4, 8)));
      refusedFor(MPI.ERR_NOT_SAME, "atomicity", () -> file.setAtomicity(rank() == 1));
      refusedFor(MPI.ERR_NOT_SAME, "offsets", () -> file.seekShared(rank(), MPI.SEEK_SET));
      refusedFor(MPI.ERR_ARG, "77", () -> file.seekShared(0, onRankOne(77, MPI.SEEK_SET)));
      refusedFor(MPI.ERR_ARG, "before", () -> file.seekShared(-1, MPI.SEEK_CUR));
      refusedFor(MPI.ERR_ARG, "-4", () -> file.setView(onRankOne(-4, 4), INT, INT, "native"));
      refused(MPI.ERR_TYPE, () -> file.setView(4, INT, onRankOne(null, INT), "native"));
      refusedFor(
          MPI.ERR_UNSUPPORTED_DATAREP,
          "ebcdic",
          () -> file.setView(4, INT, INT, onRankOne("ebcdic", "native")));
      refusedFor(
          MPI.ERR_NOT_SAME,
          "representations",
          () -> file.setView(4, INT, INT, onRankOne("external32", "native")));
      if (!MPI.getLibVersion().startsWith("Open MPI")) {
        Datatype overlapping = committed(Datatype.createVector(2, 2, 1, INT));
        Datatype own = onRankOne(overlapping, INT);
        refusedFor(MPI.ERR_TYPE, "overlap", () -> file.setView(4, INT, own, "native"));
      }
      file.writeOrdered(new byte[] {(byte) (1 + rank())}, 1, BYTE);
    }
    assertArrayEquals(new byte[] {1, 2}, bytes());
  }

  @MpiTest(timeoutSeconds = 20)
  void aBufferThatIsShortOnOneRankLeavesNoRankWaiting() throws IOException {
    byte[] buf = onRankOne(new byte[1], new byte[] {5, 5});
    try (File file = open()) {
      for (FileForm form : FileForm.values()) {
        if (form.isCollective() && (form.blocks() || rank() == 1)) {
          String cause = (rank() == 0 ? "on rank 1: " : "") + "buf has room for 1";
          refusedFor(MPI.ERR_BUFFER, cause, () -> form.write(file, 0, buf, 2, BYTE));
          refusedFor(MPI.ERR_BUFFER, cause, () -> form.read(file, 0, buf, 2, BYTE));
        } else if (form.isCollective()) {
          assertEquals(2, form.write(file, 0, buf, 2, BYTE).getCount(BYTE));
          assertEquals(2, form.read(file, 0, buf, 2, BYTE).getCount(BYTE));
        }
      }
      assertEquals(0, file.getPositionShared());

      file.writeAtAllBegin(0, buf, 0, BYTE);
      if (rank() == 0) {
        file.writeAtAllEnd(buf);
      }
      refusedFor(MPI.ERR_REQUEST, "has not ended", () -> file.writeAtAllBegin(0, buf, 1, BYTE));
    }
    assertArrayEquals(new byte[] {5, 5}, bytes());
  }

  @MpiTest(timeoutSeconds = 20)
  void norDoesItWhereTheOthersWaitForThatRankFirst() {
    try (File file = open()) {
      String thrown = "";
      Request request = null;
      try {
        request = file.iWriteAtAll(0, new byte[onRankOne(1, 2)], 2, BYTE);
      } catch (MPIException e) {
        thrown = e.getMessage();
      }
      COMM_WORLD.barrier();
      if (rank() == 0) {
        assertEquals(2, request.waitStatus().getCount(BYTE));
      } else if (request != null) {
        thrown = refused(MPI.ERR_BUFFER, request::waitFor);
      }
      assertEquals(rank() == 1, thrown.contains("buf has room for 1"), thrown);
    }
  }

  @MpiTest(timeoutSeconds = 20)
  void aRequestOnAnotherFileDoesNotDisturbSync() throws IOException {
    byte[] large = new byte[1 << 20];
    try (File file = open();
        File own = new File(COMM_SELF, name + rank(), READ_WRITE)) {
      Request request = own.iWriteAt(0, large, onRankOne(large.length, 0), BYTE);
      file.writeAt(rank(), new byte[] {3}, 1, BYTE);
      file.sync();
      assertArrayEquals(new byte[] {3, 3}, bytes());
      assertEquals(onRankOne(large.length, 0), request.waitStatus().getCount(BYTE));
    }
  }
}
