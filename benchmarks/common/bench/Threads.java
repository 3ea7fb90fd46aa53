package bench;

/** The threads that a rank has. They affect the whole process, so each kind gets its own job. */
enum Threads {
  /** The main thread alone. */
  ONE("", "", 17),

  /** A second thread sleeps, and so could run the program's code at any time. */
  SECOND("-second-thread", ", with a second thread", 17),

  /** A parallel stream has left its workers behind. */
  STREAM("-after-stream", ", after a parallel stream", 17),

  /** A second thread sleeps, and the collector is a G1 that can pin arrays. */
  G1("-g1", ", with a second thread, under G1", 22),

  /** The loops run on a virtual thread. */
  VIRTUAL("-virtual", ", on a virtual thread", 21);

  final String nameSuffix;
  final String titleSuffix;
  final int firstJdk;

  Threads(String nameSuffix, String titleSuffix, int firstJdk) {
    this.nameSuffix = nameSuffix;
    this.titleSuffix = titleSuffix;
    this.firstJdk = firstJdk;
  }
}
