package bench;

/** A group of rows, and the most nanoseconds that Java should add to C's time at the small size. */
enum Target {
  MESSAGES("Messages and blocking collectives", 50),
  V_FORMS("v and w forms, Reduce_scatter, neighbours", 100),
  DERIVED("Vector, indexed and struct types", 120),
  REQUESTS("A request from start to completion", 80),
  TEST("Test", 20),
  ANY("Testany or Waitany over 1,000", 1500),
  PROBE("Probe, then Recv", 100),
  ONE_SIDED("Put, get or accumulate, with a flush", 50),
  PUTS("Each of 100 puts", 25),
  USER_OP("Allreduce with a user operation", 300),
  PACK("Pack and Unpack", 120),
  FILES("A file read or write", 200),
  RANK("Rank or size", 3),
  SHIFT("Cartesian shift", 50),
  DATATYPE("Make and free a datatype", 200),
  VIRTUAL_PUT("A put on a virtual thread", 100),
  VIRTUAL_ALLREDUCE("An Allreduce on a virtual thread", 1000),
  NONE("No target", Double.POSITIVE_INFINITY);

  final String title;
  final double nanos;

  Target(String title, double nanos) {
    this.title = title;
    this.nanos = nanos;
  }
}
