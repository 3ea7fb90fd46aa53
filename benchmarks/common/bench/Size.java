package bench;

/** The size of a message, or of each rank's block in a collective. */
enum Size {
  SMALL("64 B", 64),
  /** A job that is to use another than the title says is given that. */
  MIDDLE("32 KiB", Integer.getInteger("bench.middleBytes", 32 << 10)),
  LARGE("2 MiB", 2 << 20);

  final String title;
  final int bytes;

  Size(String title, int bytes) {
    this.title = title;
    this.bytes = bytes;
  }
}
