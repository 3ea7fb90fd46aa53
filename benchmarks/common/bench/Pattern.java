package bench;

/** A pattern of communication that exists in C and in Java. */
enum Pattern {
  PING_PONG("Ping-pong"),
  ALLREDUCE("Allreduce"),
  BCAST("Bcast"),
  SCATTER("Scatter"),
  RATE("Message rate"),
  COLUMN("Column, blocking"),
  COLUMN_NONBLOCKING("Column, non-blocking"),
  INT_SUM("Sum of ints");

  /** The messages under way at once in {@link #RATE}. */
  static final int WINDOW = 64;

  /** The side of the matrix of {@link #COLUMN}. */
  static final int SIDE = 2048;

  final String title;

  Pattern(String title) {
    this.title = title;
  }
}
