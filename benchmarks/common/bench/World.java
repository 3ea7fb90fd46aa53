package bench;

/** The two ranks of a job, in the API that is on the class path. */
interface World {
  static World load() throws ReflectiveOperationException {
    return (World) Class.forName("bench.ApiWorld").getDeclaredConstructor().newInstance();
  }

  Api api();

  /** Starts MPI, and returns the rank. */
  int init(String[] args, Threads threads);

  void finish();

  /** Returns the larger of the two ranks' numbers, once both have called. */
  double max(double number);

  /** Sets up Java's loop for a case. */
  Loop open(Operands operands);
}
