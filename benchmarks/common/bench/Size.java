package bench;

import java.util.List;

/** The size of a message, or of each rank's block in a collective. */
enum Size {
  SMALL("64 B", 64),
  /** A job that is to use another than the title says is given that. */
  MIDDLE("32 KiB", Integer.getInteger("bench.middleBytes", 32 << 10)),
  BIG("256 KiB", 256 << 10),
  LARGE("2 MiB", 2 << 20),
  HUGE("16 MiB", 16 << 20);

  /** Those of most rows. */
  static final List<Size> USUAL = List.of(SMALL, MIDDLE, LARGE);

  final String title;
  final int bytes;

  Size(String title, int bytes) {
    this.title = title;
    this.bytes = bytes;
  }
}
