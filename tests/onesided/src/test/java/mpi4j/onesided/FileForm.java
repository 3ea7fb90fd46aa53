package mpi4j.onesided;

import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.Status;

/** Every call by which a file is read or written. */
enum FileForm {
  AT,
  AT_ALL,
  AT_ALL_SPLIT,
  AT_STARTED,
  AT_ALL_STARTED,
  OWN,
  OWN_ALL,
  OWN_ALL_SPLIT,
  OWN_STARTED,
  OWN_ALL_STARTED,
  SHARED,
  SHARED_STARTED,
  ORDERED,
  ORDERED_SPLIT;

  /** Returns whether it uses the shared position, and so takes no offset. */
  boolean isShared() {
    return compareTo(SHARED) >= 0;
  }

  boolean isOrdered() {
    return compareTo(ORDERED) >= 0;
  }

  boolean isCollective() {
    return isOrdered() || name().contains("ALL");
  }

  boolean blocks() {
    return !name().endsWith("STARTED");
  }

  /** Writes, and waits for that. */
  Status write(File file, long offset, Object buf, int count, Datatype type) {
    seek(file, offset);
    return switch (this) {
      case AT -> file.writeAt(offset, buf, count, type);
      case AT_ALL -> file.writeAtAll(offset, buf, count, type);
      case AT_ALL_SPLIT -> {
        file.writeAtAllBegin(offset, buf, count, type);
        yield file.writeAtAllEnd(buf);
      }
      case AT_STARTED -> file.iWriteAt(offset, buf, count, type).waitStatus();
      case AT_ALL_STARTED -> file.iWriteAtAll(offset, buf, count, type).waitStatus();
      case OWN -> file.write(buf, count, type);
      case OWN_ALL -> file.writeAll(buf, count, type);
      case OWN_ALL_SPLIT -> {
        file.writeAllBegin(buf, count, type);
        yield file.writeAllEnd(buf);
      }
      case OWN_STARTED -> file.iWrite(buf, count, type).waitStatus();
      case OWN_ALL_STARTED -> file.iWriteAll(buf, count, type).waitStatus();
      case SHARED -> file.writeShared(buf, count, type);
      case SHARED_STARTED -> file.iWriteShared(buf, count, type).waitStatus();
      case ORDERED -> file.writeOrdered(buf, count, type);
      case ORDERED_SPLIT -> {
        file.writeOrderedBegin(buf, count, type);
        yield file.writeOrderedEnd(buf);
      }
    };
  }

  /** Reads, and waits for that. */
  Status read(File file, long offset, Object buf, int count, Datatype type) {
    seek(file, offset);
    return switch (this) {
      case AT -> file.readAt(offset, buf, count, type);
      case AT_ALL -> file.readAtAll(offset, buf, count, type);
      case AT_ALL_SPLIT -> {
        file.readAtAllBegin(offset, buf, count, type);
        yield file.readAtAllEnd(buf);
      }
      case AT_STARTED -> file.iReadAt(offset, buf, count, type).waitStatus();
      case AT_ALL_STARTED -> file.iReadAtAll(offset, buf, count, type).waitStatus();
      case OWN -> file.read(buf, count, type);
      case OWN_ALL -> file.readAll(buf, count, type);
      case OWN_ALL_SPLIT -> {
        file.readAllBegin(buf, count, type);
        yield file.readAllEnd(buf);
      }
      case OWN_STARTED -> file.iRead(buf, count, type).waitStatus();
      case OWN_ALL_STARTED -> file.iReadAll(buf, count, type).waitStatus();
      case SHARED -> file.readShared(buf, count, type);
      case SHARED_STARTED -> file.iReadShared(buf, count, type).waitStatus();
      case ORDERED -> file.readOrdered(buf, count, type);
      case ORDERED_SPLIT -> {
        file.readOrderedBegin(buf, count, type);
        yield file.readOrderedEnd(buf);
      }
    };
  }

  private void seek(File file, long offset) {
    if (name().startsWith("OWN")) {
      file.seek(offset, MPI.SEEK_SET);
    }
  }
}
