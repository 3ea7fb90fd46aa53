package mpi;

import static mpi.Datatype.type;
import static mpi4j.internal.Operation.READ;
import static mpi4j.internal.Operation.READ_ALL;
import static mpi4j.internal.Operation.READ_AT;
import static mpi4j.internal.Operation.READ_AT_ALL;
import static mpi4j.internal.Operation.READ_ORDERED;
import static mpi4j.internal.Operation.READ_SHARED;
import static mpi4j.internal.Operation.WRITE;
import static mpi4j.internal.Operation.WRITE_ALL;
import static mpi4j.internal.Operation.WRITE_AT;
import static mpi4j.internal.Operation.WRITE_AT_ALL;
import static mpi4j.internal.Operation.WRITE_ORDERED;
import static mpi4j.internal.Operation.WRITE_SHARED;

import java.nio.Buffer;
import mpi4j.internal.Environment;
import mpi4j.internal.Errors;
import mpi4j.internal.Handles;

/**
 * A file that the ranks of a communicator read and write together. It holds raw native bytes, or
 * big-endian ones through an {@code external32} view.
 *
 * <p>Offsets and positions are in etypes of the view. A read that meets the end of the file leaves
 * the rest of its buffer untouched, and its status has the count. A split collective does all its
 * work when it begins. A blocking collective call that fails on one rank throws on all.
 */
public final class File implements AutoCloseable {
  private final mpi4j.internal.File file;
  private volatile FileView view = new FileView(0, MPI.BYTE, MPI.BYTE, "native");

  /** Opens a file on all ranks ({@code MPI_File_open}). */
  public File(Comm comm, String filename, int amode) throws MPIException {
    this(comm, filename, amode, MPI.INFO_NULL);
  }

  /** Opens a file on all ranks, with hints ({@code MPI_File_open}). */
  public File(Comm comm, String filename, int amode, Info info) throws MPIException {
    file = new mpi4j.internal.File(Handles.of(comm), filename, amode, Info.entries(info));
  }

  /**
   * Finishes this rank's transfers and closes the file, unless it is closed. All ranks call this
   * ({@code MPI_File_close}).
   */
  @Override
  public void close() throws MPIException {
    file.close();
  }

  /** Deletes a file ({@code MPI_File_delete}). */
  public static void delete(String filename) throws MPIException {
    delete(filename, MPI.INFO_NULL);
  }

  /** Deletes a file, with hints ({@code MPI_File_delete}). */
  public static void delete(String filename, Info info) throws MPIException {
    mpi4j.internal.File.delete(filename, Info.entries(info));
  }

  /** Returns the size in bytes ({@code MPI_File_get_size}). */
  public long getSize() throws MPIException {
    return file.size();
  }

  /** Cuts or extends the file to so many bytes ({@code MPI_File_set_size}). */
  public void setSize(long size) throws MPIException {
    file.setSize(size);
  }

  /** Makes sure that the first bytes have room on the disk ({@code MPI_File_preallocate}). */
  public void preallocate(long size) throws MPIException {
    file.preallocate(size);
  }

  /** Returns the ranks that opened the file ({@code MPI_File_get_group}). */
  public Group getGroup() throws MPIException {
    return new Group(file.group());
  }

  /** Returns the mode in which it was opened ({@code MPI_File_get_amode}). */
  public int getAMode() throws MPIException {
    return file.mode();
  }

  /** Returns a copy of the hints in use ({@code MPI_File_get_info}). */
  public Info getInfo() throws MPIException {
    return new Info(file.info());
  }

  /** Sets hints ({@code MPI_File_set_info}). */
  public void setInfo(Info info) throws MPIException {
    file.setInfo(Info.entries(info));
  }

  /**
   * Shows this rank the data of {@code filetype}, repeated from byte {@code disp} on, and rewinds
   * ({@code MPI_File_set_view}).
   */
  public void setView(long disp, Datatype etype, Datatype filetype, String datarep)
      throws MPIException {
    setView(disp, etype, filetype, datarep, MPI.INFO_NULL);
  }

  /** Sets the view, with hints ({@code MPI_File_set_view}). */
  public void setView(long disp, Datatype etype, Datatype filetype, String datarep, Info info)
      throws MPIException {
    file.setView(disp, type(etype), type(filetype), datarep, Info.entries(info));
    view = new FileView(disp, etype, filetype, datarep);
  }

  /**
   * Returns a datatype's extent in the file, in base elements ({@code MPI_File_get_type_extent}).
   */
  public int getTypeExtent(Datatype type) throws MPIException {
    file.liveHandle();
    return Datatype.required(type).inElements(Datatype.required(type).extent());
  }

  /** Moves this rank's position, from SEEK_SET, SEEK_CUR or SEEK_END ({@code MPI_File_seek}). */
  public void seek(long offset, int whence) throws MPIException {
    file.seek(offset, whence, false);
  }

  /** Moves the shared position. All ranks call this ({@code MPI_File_seek_shared}). */
  public void seekShared(long offset, int whence) throws MPIException {
    file.seek(offset, whence, true);
  }

  /** Returns this rank's position ({@code MPI_File_get_position}). */
  public long getPosition() throws MPIException {
    return file.position(false);
  }

  /** Returns the shared position ({@code MPI_File_get_position_shared}). */
  public long getPositionShared() throws MPIException {
    return file.position(true);
  }

  /** Returns the byte of the file at which an offset lies ({@code MPI_File_get_byte_offset}). */
  public long getByteOffset(long offset) throws MPIException {
    return file.byteOffset(offset);
  }

  /** Sets whether overlapping transfers appear whole ({@code MPI_File_set_atomicity}). */
  public void setAtomicity(boolean atomicity) throws MPIException {
    file.setAtomic(atomicity);
  }

  /** Returns whether overlapping transfers appear whole ({@code MPI_File_get_atomicity}). */
  public boolean getAtomicity() throws MPIException {
    return file.isAtomic();
  }

  /** Writes this rank's changes to the disk. All ranks call this ({@code MPI_File_sync}). */
  public void sync() throws MPIException {
    file.sync();
  }

  /** Sets what an error does. By default it throws ({@code MPI_File_set_errhandler}). */
  public void setErrhandler(Errhandler errhandler) throws MPIException {
    file.setFatal(Errors.require(errhandler, "errhandler").fatal);
  }

  /** Returns what an error does ({@code MPI_File_get_errhandler}). */
  public Errhandler getErrhandler() throws MPIException {
    return new Errhandler(Environment.isFatal(file.liveHandle()));
  }

  /** Ends the job if errors are fatal ({@code MPI_File_call_errhandler}). */
  public void callErrhandler(int errorCode) throws MPIException {
    getErrhandler().call(file.liveHandle(), errorCode);
  }

  /** Returns what {@code setView} was last given ({@code MPI_File_get_view}). */
  public FileView getView() {
    return view;
  }

  // Reading

  /** Reads at an offset ({@code MPI_File_read_at}). */
  public Status readAt(long offset, Object buf, long count, Datatype type) throws MPIException {
    return file.read(READ_AT, offset, buf, count, type(type)).run(Status.FACTORY);
  }

  /** As the general form of {@code readAt}. */
  public Status readAt(long offset, Object buf, int count, Datatype type) throws MPIException {
    return readAt(offset, buf, (long) count, type);
  }

  /** As the general form of {@code iReadAt}. */
  public Request iReadAt(long offset, Buffer buf, int count, Datatype type) throws MPIException {
    return iReadAt(offset, buf, (long) count, type);
  }

  /** Starts {@link #readAt} ({@code MPI_File_iread_at}). */
  public Request iReadAt(long offset, Object buf, long count, Datatype type) throws MPIException {
    return file.start(file.read(READ_AT, offset, buf, count, type(type)), new Request());
  }

  /** As the general form of {@code iReadAt}. */
  public Request iReadAt(long offset, Object buf, int count, Datatype type) throws MPIException {
    return iReadAt(offset, buf, (long) count, type);
  }

  /** Reads at an offset, with all ranks ({@code MPI_File_read_at_all}). */
  public Status readAtAll(long offset, Object buf, long count, Datatype type) throws MPIException {
    return file.read(READ_AT_ALL, offset, buf, count, type(type)).run(Status.FACTORY);
  }

  /** As the general form of {@code readAtAll}. */
  public Status readAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
    return readAtAll(offset, buf, (long) count, type);
  }

  /** As the general form of {@code iReadAtAll}. */
  public Request iReadAtAll(long offset, Buffer buf, int count, Datatype type) throws MPIException {
    return iReadAtAll(offset, buf, (long) count, type);
  }

  /** Starts {@link #readAtAll} ({@code MPI_File_iread_at_all}). */
  public Request iReadAtAll(long offset, Object buf, long count, Datatype type)
      throws MPIException {
    return file.start(file.read(READ_AT_ALL, offset, buf, count, type(type)), new Request());
  }

  /** As the general form of {@code iReadAtAll}. */
  public Request iReadAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
    return iReadAtAll(offset, buf, (long) count, type);
  }

  /** Begins {@link #readAtAll} ({@code MPI_File_read_at_all_begin}). */
  public void readAtAllBegin(long offset, Object buf, long count, Datatype type)
      throws MPIException {
    file.begin(file.read(READ_AT_ALL, offset, buf, count, type(type)));
  }

  /** As the general form of {@code readAtAllBegin}. */
  public void readAtAllBegin(long offset, Object buf, int count, Datatype type)
      throws MPIException {
    readAtAllBegin(offset, buf, (long) count, type);
  }

  /** Ends {@link #readAtAllBegin} ({@code MPI_File_read_at_all_end}). */
  public Status readAtAllEnd(Object buf) throws MPIException {
    return file.end(READ_AT_ALL, Status.FACTORY);
  }

  /** Reads at this rank's position ({@code MPI_File_read}). */
  public Status read(Object buf, long count, Datatype type) throws MPIException {
    return file.read(READ, 0, buf, count, type(type)).run(Status.FACTORY);
  }

  /** As the general form of {@code read}. */
  public Status read(Object buf, int count, Datatype type) throws MPIException {
    return read(buf, (long) count, type);
  }

  /** As the general form of {@code iRead}. */
  public Request iRead(Buffer buf, int count, Datatype type) throws MPIException {
    return iRead(buf, (long) count, type);
  }

  /** Starts {@link #read} ({@code MPI_File_iread}). */
  public Request iRead(Object buf, long count, Datatype type) throws MPIException {
    return file.start(file.read(READ, 0, buf, count, type(type)), new Request());
  }

  /** As the general form of {@code iRead}. */
  public Request iRead(Object buf, int count, Datatype type) throws MPIException {
    return iRead(buf, (long) count, type);
  }

  /** Reads at this rank's position, with all ranks ({@code MPI_File_read_all}). */
  public Status readAll(Object buf, long count, Datatype type) throws MPIException {
    return file.read(READ_ALL, 0, buf, count, type(type)).run(Status.FACTORY);
  }

  /** As the general form of {@code readAll}. */
  public Status readAll(Object buf, int count, Datatype type) throws MPIException {
    return readAll(buf, (long) count, type);
  }

  /** As the general form of {@code iReadAll}. */
  public Request iReadAll(Buffer buf, int count, Datatype type) throws MPIException {
    return iReadAll(buf, (long) count, type);
  }

  /** Starts {@link #readAll} ({@code MPI_File_iread_all}). */
  public Request iReadAll(Object buf, long count, Datatype type) throws MPIException {
    return file.start(file.read(READ_ALL, 0, buf, count, type(type)), new Request());
  }

  /** As the general form of {@code iReadAll}. */
  public Request iReadAll(Object buf, int count, Datatype type) throws MPIException {
    return iReadAll(buf, (long) count, type);
  }

  /** Begins {@link #readAll} ({@code MPI_File_read_all_begin}). */
  public void readAllBegin(Object buf, long count, Datatype type) throws MPIException {
    file.begin(file.read(READ_ALL, 0, buf, count, type(type)));
  }

  /** As the general form of {@code readAllBegin}. */
  public void readAllBegin(Object buf, int count, Datatype type) throws MPIException {
    readAllBegin(buf, (long) count, type);
  }

  /** Ends {@link #readAllBegin} ({@code MPI_File_read_all_end}). */
  public Status readAllEnd(Object buf) throws MPIException {
    return file.end(READ_ALL, Status.FACTORY);
  }

  /** Reads at the shared position ({@code MPI_File_read_shared}). */
  public Status readShared(Object buf, long count, Datatype type) throws MPIException {
    return file.read(READ_SHARED, 0, buf, count, type(type)).run(Status.FACTORY);
  }

  /** As the general form of {@code readShared}. */
  public Status readShared(Object buf, int count, Datatype type) throws MPIException {
    return readShared(buf, (long) count, type);
  }

  /** As the general form of {@code iReadShared}. */
  public Request iReadShared(Buffer buf, int count, Datatype type) throws MPIException {
    return iReadShared(buf, (long) count, type);
  }

  /** Starts {@link #readShared} ({@code MPI_File_iread_shared}). */
  public Request iReadShared(Object buf, long count, Datatype type) throws MPIException {
    return file.start(file.read(READ_SHARED, 0, buf, count, type(type)), new Request());
  }

  /** As the general form of {@code iReadShared}. */
  public Request iReadShared(Object buf, int count, Datatype type) throws MPIException {
    return iReadShared(buf, (long) count, type);
  }

  /** Reads at the shared position, all ranks in order ({@code MPI_File_read_ordered}). */
  public Status readOrdered(Object buf, long count, Datatype type) throws MPIException {
    return file.read(READ_ORDERED, 0, buf, count, type(type)).run(Status.FACTORY);
  }

  /** As the general form of {@code readOrdered}. */
  public Status readOrdered(Object buf, int count, Datatype type) throws MPIException {
    return readOrdered(buf, (long) count, type);
  }

  /** Begins {@link #readOrdered} ({@code MPI_File_read_ordered_begin}). */
  public void readOrderedBegin(Object buf, long count, Datatype type) throws MPIException {
    file.begin(file.read(READ_ORDERED, 0, buf, count, type(type)));
  }

  /** As the general form of {@code readOrderedBegin}. */
  public void readOrderedBegin(Object buf, int count, Datatype type) throws MPIException {
    readOrderedBegin(buf, (long) count, type);
  }

  /** Ends {@link #readOrderedBegin} ({@code MPI_File_read_ordered_end}). */
  public Status readOrderedEnd(Object buf) throws MPIException {
    return file.end(READ_ORDERED, Status.FACTORY);
  }

  // Writing

  /** Writes at an offset ({@code MPI_File_write_at}). */
  public Status writeAt(long offset, Object buf, long count, Datatype type) throws MPIException {
    return file.write(WRITE_AT, offset, buf, count, type(type)).run(Status.FACTORY);
  }

  /** As the general form of {@code writeAt}. */
  public Status writeAt(long offset, Object buf, int count, Datatype type) throws MPIException {
    return writeAt(offset, buf, (long) count, type);
  }

  /** As the general form of {@code iWriteAt}. */
  public Request iWriteAt(long offset, Buffer buf, int count, Datatype type) throws MPIException {
    return iWriteAt(offset, buf, (long) count, type);
  }

  /** Starts {@link #writeAt} ({@code MPI_File_iwrite_at}). */
  public Request iWriteAt(long offset, Object buf, long count, Datatype type) throws MPIException {
    return file.start(file.write(WRITE_AT, offset, buf, count, type(type)), new Request());
  }

  /** As the general form of {@code iWriteAt}. */
  public Request iWriteAt(long offset, Object buf, int count, Datatype type) throws MPIException {
    return iWriteAt(offset, buf, (long) count, type);
  }

  /** Writes at an offset, with all ranks ({@code MPI_File_write_at_all}). */
  public Status writeAtAll(long offset, Object buf, long count, Datatype type) throws MPIException {
    return file.write(WRITE_AT_ALL, offset, buf, count, type(type)).run(Status.FACTORY);
  }

  /** As the general form of {@code writeAtAll}. */
  public Status writeAtAll(long offset, Object buf, int count, Datatype type) throws MPIException {
    return writeAtAll(offset, buf, (long) count, type);
  }

  /** As the general form of {@code iWriteAtAll}. */
  public Request iWriteAtAll(long offset, Buffer buf, int count, Datatype type)
      throws MPIException {
    return iWriteAtAll(offset, buf, (long) count, type);
  }

  /** Starts {@link #writeAtAll} ({@code MPI_File_iwrite_at_all}). */
  public Request iWriteAtAll(long offset, Object buf, long count, Datatype type)
      throws MPIException {
    return file.start(file.write(WRITE_AT_ALL, offset, buf, count, type(type)), new Request());
  }

  /** As the general form of {@code iWriteAtAll}. */
  public Request iWriteAtAll(long offset, Object buf, int count, Datatype type)
      throws MPIException {
    return iWriteAtAll(offset, buf, (long) count, type);
  }

  /** Begins {@link #writeAtAll} ({@code MPI_File_write_at_all_begin}). */
  public void writeAtAllBegin(long offset, Object buf, long count, Datatype type)
      throws MPIException {
    file.begin(file.write(WRITE_AT_ALL, offset, buf, count, type(type)));
  }

  /** As the general form of {@code writeAtAllBegin}. */
  public void writeAtAllBegin(long offset, Object buf, int count, Datatype type)
      throws MPIException {
    writeAtAllBegin(offset, buf, (long) count, type);
  }

  /** Ends {@link #writeAtAllBegin} ({@code MPI_File_write_at_all_end}). */
  public Status writeAtAllEnd(Object buf) throws MPIException {
    return file.end(WRITE_AT_ALL, Status.FACTORY);
  }

  /** Writes at this rank's position ({@code MPI_File_write}). */
  public Status write(Object buf, long count, Datatype type) throws MPIException {
    return file.write(WRITE, 0, buf, count, type(type)).run(Status.FACTORY);
  }

  /** As the general form of {@code write}. */
  public Status write(Object buf, int count, Datatype type) throws MPIException {
    return write(buf, (long) count, type);
  }

  /** As the general form of {@code iWrite}. */
  public Request iWrite(Buffer buf, int count, Datatype type) throws MPIException {
    return iWrite(buf, (long) count, type);
  }

  /** Starts {@link #write} ({@code MPI_File_iwrite}). */
  public Request iWrite(Object buf, long count, Datatype type) throws MPIException {
    return file.start(file.write(WRITE, 0, buf, count, type(type)), new Request());
  }

  /** As the general form of {@code iWrite}. */
  public Request iWrite(Object buf, int count, Datatype type) throws MPIException {
    return iWrite(buf, (long) count, type);
  }

  /** Writes at this rank's position, with all ranks ({@code MPI_File_write_all}). */
  public Status writeAll(Object buf, long count, Datatype type) throws MPIException {
    return file.write(WRITE_ALL, 0, buf, count, type(type)).run(Status.FACTORY);
  }

  /** As the general form of {@code writeAll}. */
  public Status writeAll(Object buf, int count, Datatype type) throws MPIException {
    return writeAll(buf, (long) count, type);
  }

  /** As the general form of {@code iWriteAll}. */
  public Request iWriteAll(Buffer buf, int count, Datatype type) throws MPIException {
    return iWriteAll(buf, (long) count, type);
  }

  /** Starts {@link #writeAll} ({@code MPI_File_iwrite_all}). */
  public Request iWriteAll(Object buf, long count, Datatype type) throws MPIException {
    return file.start(file.write(WRITE_ALL, 0, buf, count, type(type)), new Request());
  }

  /** As the general form of {@code iWriteAll}. */
  public Request iWriteAll(Object buf, int count, Datatype type) throws MPIException {
    return iWriteAll(buf, (long) count, type);
  }

  /** Begins {@link #writeAll} ({@code MPI_File_write_all_begin}). */
  public void writeAllBegin(Object buf, long count, Datatype type) throws MPIException {
    file.begin(file.write(WRITE_ALL, 0, buf, count, type(type)));
  }

  /** As the general form of {@code writeAllBegin}. */
  public void writeAllBegin(Object buf, int count, Datatype type) throws MPIException {
    writeAllBegin(buf, (long) count, type);
  }

  /** Ends {@link #writeAllBegin} ({@code MPI_File_write_all_end}). */
  public Status writeAllEnd(Object buf) throws MPIException {
    return file.end(WRITE_ALL, Status.FACTORY);
  }

  /** Writes at the shared position ({@code MPI_File_write_shared}). */
  public Status writeShared(Object buf, long count, Datatype type) throws MPIException {
    return file.write(WRITE_SHARED, 0, buf, count, type(type)).run(Status.FACTORY);
  }

  /** As the general form of {@code writeShared}. */
  public Status writeShared(Object buf, int count, Datatype type) throws MPIException {
    return writeShared(buf, (long) count, type);
  }

  /** As the general form of {@code iWriteShared}. */
  public Request iWriteShared(Buffer buf, int count, Datatype type) throws MPIException {
    return iWriteShared(buf, (long) count, type);
  }

  /** Starts {@link #writeShared} ({@code MPI_File_iwrite_shared}). */
  public Request iWriteShared(Object buf, long count, Datatype type) throws MPIException {
    return file.start(file.write(WRITE_SHARED, 0, buf, count, type(type)), new Request());
  }

  /** As the general form of {@code iWriteShared}. */
  public Request iWriteShared(Object buf, int count, Datatype type) throws MPIException {
    return iWriteShared(buf, (long) count, type);
  }

  /** Writes at the shared position, all ranks in order ({@code MPI_File_write_ordered}). */
  public Status writeOrdered(Object buf, long count, Datatype type) throws MPIException {
    return file.write(WRITE_ORDERED, 0, buf, count, type(type)).run(Status.FACTORY);
  }

  /** As the general form of {@code writeOrdered}. */
  public Status writeOrdered(Object buf, int count, Datatype type) throws MPIException {
    return writeOrdered(buf, (long) count, type);
  }

  /** Begins {@link #writeOrdered} ({@code MPI_File_write_ordered_begin}). */
  public void writeOrderedBegin(Object buf, long count, Datatype type) throws MPIException {
    file.begin(file.write(WRITE_ORDERED, 0, buf, count, type(type)));
  }

  /** As the general form of {@code writeOrderedBegin}. */
  public void writeOrderedBegin(Object buf, int count, Datatype type) throws MPIException {
    writeOrderedBegin(buf, (long) count, type);
  }

  /** Ends {@link #writeOrderedBegin} ({@code MPI_File_write_ordered_end}). */
  public Status writeOrderedEnd(Object buf) throws MPIException {
    return file.end(WRITE_ORDERED, Status.FACTORY);
  }
}
