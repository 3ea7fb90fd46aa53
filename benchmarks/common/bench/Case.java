package bench;

/** A row on one storage at one size: what gets a figure. */
record Case(Row row, Storage storage, Size size) {
  /** Returns the elements in a message. */
  int count() {
    return size.bytes / storage.element.bytes;
  }

  @Override
  public String toString() {
    return row.name() + " " + Options.name(storage) + " " + Options.name(size);
  }
}
