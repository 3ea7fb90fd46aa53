package bench;

import mpi.File;
import mpi.MPI;

/** The loops of file calls. Each rank has a temporary file of its own. */
final class Files extends ApiLoop {
  Files(Operands operands) {
    super(operands);
  }

  @Override
  Turn turn(String name) {
    return switch (name) {
      case "file-write" -> {
        File file = temporary();
        onClose(() -> file.readAt(0, in(), count, type));
        yield root -> file.writeAt(0, out(), count, type);
      }
      case "file-read" -> {
        File file = temporary();
        file.writeAt(0, out(), count, type);
        yield root -> file.readAt(0, in(), count, type);
      }
      default -> null;
    };
  }

  private File temporary() {
    String path =
        System.getProperty("java.io.tmpdir") + "/bench-java-" + ProcessHandle.current().pid();
    int mode = MPI.MODE_CREATE | MPI.MODE_EXCL | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE;
    File file = new File(MPI.COMM_SELF, path, mode);
    onClose(file::close);
    return file;
  }
}
