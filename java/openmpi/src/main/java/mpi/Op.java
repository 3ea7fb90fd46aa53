package mpi;

import java.nio.ByteBuffer;
import mpi4j.internal.Combiner;
import mpi4j.internal.Errors;

/** A reduction operation. Any number of threads and requests may use one at a time. */
public final class Op implements Freeable, AutoCloseable {
  private final mpi4j.internal.Op predefined;
  private final UserFunction function;
  private final boolean commute;
  private volatile boolean used;
  private volatile boolean freed;

  /** A user's function in one reduction. */
  private record Application(UserFunction function, Datatype datatype, boolean takesBytes)
      implements Combiner {
    @Override
    public void combine(Object in, Object inOut, int offset, int count) {
      if (takesBytes) {
        function.call((ByteBuffer) in, (ByteBuffer) inOut, count, datatype);
      } else {
        function.call(in, inOut, count, datatype);
      }
    }
  }

  /** Makes an operation from an associative function ({@code MPI_Op_create}). */
  public Op(UserFunction function, boolean commute) {
    this.predefined = null;
    this.function = Errors.require(function, "function");
    this.commute = commute;
  }

  Op(mpi4j.internal.Op predefined) {
    this.predefined = predefined;
    this.function = null;
    this.commute = true;
  }

  /** Returns null for a null or freed operation. */
  static mpi4j.internal.Op core(Op op, Datatype datatype) {
    return op == null ? null : op.function == null ? op.predefined : op.applyTo(datatype);
  }

  /** Returns whether the order of the operands does not matter ({@code MPI_Op_commutative}). */
  public boolean isCommutative() {
    return commute;
  }

  /** Returns whether this is a user's operation that has been freed, or not yet used. */
  public boolean isNull() {
    return function != null && (freed || !used);
  }

  /** Makes this null. Reductions under way are unaffected ({@code MPI_Op_free}). */
  @Override
  public void free() throws MPIException {
    if (function == null) {
      throw Errors.raise(MPI.ERR_OP, "a predefined operation cannot be freed");
    }
    freed = used;
  }

  /** Acts as {@link #free}. */
  @Override
  public void close() throws MPIException {
    free();
  }

  private mpi4j.internal.Op applyTo(Datatype datatype) {
    if (freed) {
      return null;
    }
    mpi4j.internal.Datatype type = Datatype.required(datatype);
    used = true;
    boolean takesBytes = type.base() != boolean.class && function.overridesBufferForm();
    return mpi4j.internal.Op.of(new Application(function, datatype, takesBytes), commute);
  }
}
