package mpi;

import mpi4j.internal.Errors;

/** A reduction operation. */
public class Op {
  private final mpi4j.internal.Op predefined;
  private final User_function function;
  private final boolean commute;

  /** Makes an operation from an associative function ({@code MPI_Op_create}). */
  public Op(User_function function, boolean commute) throws MPIException {
    this.predefined = null;
    this.function = Errors.require(function, "function");
    this.commute = commute;
  }

  Op(mpi4j.internal.Op predefined) {
    this.predefined = predefined;
    this.function = null;
    this.commute = true;
  }

  static mpi4j.internal.Op core(Op op, Datatype datatype) {
    if (op == null || op.function == null) {
      return op == null ? null : op.predefined;
    }
    return mpi4j.internal.Op.of(
        (in, inOut, offset, count) -> op.function.Call(in, offset, inOut, offset, count, datatype),
        op.commute);
  }

  /** Does nothing: an operation holds nothing of MPI's. */
  public void free() throws MPIException {}

  /** Does nothing, so that the JVM need not track this object. */
  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public void finalize() throws MPIException {}
}
