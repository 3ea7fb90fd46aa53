package mpi4j.internal.records;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import mpi4j.internal.Datatypes;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.RecordType;
import mpi4j.internal.records.Uses.Block;

/**
 * The records of an array that a call uses. MPI gets an image, in which each lies where it would in
 * C's array of structs, so the call's counts, displacements and datatypes hold for that too.
 */
public final class RecordArray {
  /** Why the array cannot be used. */
  public static final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;

    /** One of {@link ErrorClass}. */
    public final int errorClass;

    Refusal(int errorClass, String message, Throwable cause) {
      super(message, cause, false, false);
      this.errorClass = errorClass;
    }
  }

  /** Neighbours in the array, which follow each other in the message too. */
  private record Run(int first, int count) {}

  private final String name;
  private final Object[] array;
  private final List<Run> read = new ArrayList<>();
  private final List<Run> written = new ArrayList<>();
  private RecordLayout layout;
  private int end;

  /** Checks the blocks against the array, which has a name in errors. */
  public RecordArray(String name, Object[] array, List<Block> blocks) throws Refusal {
    this.name = name;
    this.array = array;
    for (Block block : blocks) {
      if (block.count() > 0 && block.type() != null && block.type().size() > 0) {
        add(block);
      }
    }
  }

  /** Returns the length of the image. */
  public int bytes() {
    return end == 0 ? 0 : end * layout.size();
  }

  /** Stores the records that MPI reads in the image. */
  public void fill(ByteBuffer image) throws Refusal {
    for (Run run : read) {
      for (int i = run.first; i < run.first + run.count; i++) {
        if (array[i] == null) {
          throw new Refusal(ErrorClass.BUFFER, name + "[" + i + "] is null", null);
        }
      }
      try {
        layout.codec().write(array, run.first, run.count, image, run.first * layout.size());
      } catch (RuntimeException e) {
        throw new Refusal(ErrorClass.BUFFER, "in " + name + ", " + e.getMessage(), e);
      }
    }
  }

  /** Stores the first so many records that MPI has written in the array. */
  public void deliver(ByteBuffer image, long records) throws Refusal {
    long left = records;
    for (Run run : written) {
      int count = (int) Math.min(left, run.count);
      try {
        layout.codec().read(array, run.first, count, image, run.first * layout.size());
      } catch (RuntimeException e) {
        throw new Refusal(ErrorClass.TYPE, "what has arrived is no " + recordName() + ": " + e, e);
      }
      left -= count;
    }
  }

  private void add(Block block) throws Refusal {
    RecordType type = block.type().records();
    if (type == null || type.type() != array.getClass().getComponentType()) {
      String its = type == null ? "no record" : type.type().getName();
      String own = array.getClass().getTypeName();
      throw new Refusal(
          ErrorClass.TYPE, name + " is a " + own + ", but its datatype is of " + its, null);
    }
    layout = RecordLayout.of(type.type());
    if (type.slots() == null || block.isInBytes() && block.start() % layout.size() != 0) {
      String problem = " is an array of records, so it needs displacements of whole records";
      throw new Refusal(ErrorClass.TYPE, name + problem, null);
    }
    // No array reaches 2^31, so what is rounded here is refused anyway.
    double start =
        block.start() * (block.isInBytes() ? 1.0 / layout.size() : type.slots().extent());
    long first = Math.round(Math.max(-0x1p52, Math.min(0x1p52, start)));
    long count = (long) Math.min(0x1p52, (double) block.count() * type.slots().size());
    if (type.slots().isPredefined()) {
      add(block, first, count);
    } else if (count > Math.min(16L * array.length + (1 << 16), Integer.MAX_VALUE - 8)) {
      // A type map may name a record twice, but not without end.
      throw outside(count + " records");
    } else {
      int[] indices = Datatypes.objectSlots(type.slots(), first, (int) block.count(), (int) count);
      for (int from = 0, to = 1; from < indices.length; to++) {
        if (to == indices.length || indices[to] != indices[to - 1] + 1L) {
          add(block, indices[from], to - from);
          from = to;
        }
      }
    }
  }

  private void add(Block block, long first, long count) throws Refusal {
    if (first < 0 || first + count > array.length) {
      throw outside(count + " from index " + first);
    } else if ((first + count) * layout.size() > Integer.MAX_VALUE) {
      String problem = " reaches more than 2 GiB into an array of " + recordName();
      throw new Refusal(ErrorClass.COUNT, name + problem + ": split the call", null);
    }
    Run run = new Run((int) first, (int) count);
    end = Math.max(end, run.first + run.count);
    if (block.isRead()) {
      read.add(run);
    }
    if (block.isWritten()) {
      written.add(run);
    }
  }

  private Refusal outside(String named) {
    String room = name + " has room for " + array.length + " records";
    return new Refusal(ErrorClass.BUFFER, room + ", but the call names " + named, null);
  }

  private String recordName() {
    return layout.type().getSimpleName();
  }
}
