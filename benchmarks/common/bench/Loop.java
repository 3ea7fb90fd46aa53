package bench;

/** A row's loop on both ranks, in Java or in C, with whatever it has set up in MPI. */
interface Loop {
  /** Runs an even number of turns. The sender, or the root, alternates from turn to turn. */
  void run(int turns);

  /**
   * Frees what was set up. Returns the sum of the answers that the calls gave, if they give any.
   */
  long close();
}
