package bench;

/** A case, and the two buffers on which one of its loops works. */
record Operands(Case of, Data send, Data recv) {
  /** Gives each buffer of each rank its own first contents, which are the same for Java and C. */
  Operands reset(int rank) {
    send.fill(1 + rank);
    recv.fill(3 + rank);
    return this;
  }
}
