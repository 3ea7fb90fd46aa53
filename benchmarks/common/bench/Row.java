package bench;

import java.util.List;
import java.util.function.IntPredicate;

/** A kind of call that is timed. {@link Rows} lists them, and sets the fields by these methods. */
final class Row {
  /** The requests under way in a window of messages. C has the same numbers. */
  static final int WINDOW = 64;

  /** The receives that stay pending in the rows that have many. */
  static final int PENDING = 1000;

  /** The calls in a turn of the rows that make many. */
  static final int BATCH = 100;

  /** The length of a row of the matrix whose column is sent. */
  static final int MATRIX_WIDTH = 512;

  /** The name of the loop, in C and in each API. */
  final String loop;

  final Target target;
  private final String title;

  /** The storages that are timed unless others are chosen. */
  final List<Storage> storages;

  List<Storage> possibleStorages = List.of(Storage.values());
  List<Size> sizes = Size.USUAL;
  List<Api> apis = List.of(Api.values());
  Threads threads = Threads.ONE;

  /** A turn's time is divided by this, to give that of the unit in the title. */
  int units = 1;

  /** The buffers have room for so many messages. */
  int blocks = 2;

  /** Only a barrier has none. */
  boolean hasResult = true;

  /** Tells the indices in the receive buffer whose contents MPI leaves open. */
  IntPredicate isPadding = index -> false;

  Row(String loop, Target target, String title, Storage... storages) {
    this.loop = loop;
    this.target = target;
    this.title = title;
    this.storages = List.of(storages);
  }

  String name() {
    return loop + threads.nameSuffix;
  }

  String title() {
    return title + threads.titleSuffix;
  }

  Row noOtherStorage() {
    possibleStorages = storages;
    return this;
  }

  /** For a call that moves no data, so that one storage and one size are all it needs. */
  Row noData() {
    return noOtherStorage().only(Size.SMALL);
  }

  Row noResult() {
    hasResult = false;
    return noData();
  }

  Row padding(IntPredicate test) {
    isPadding = test;
    return this;
  }

  Row only(Size... some) {
    sizes = List.of(some);
    return this;
  }

  /** Times it at every size, on the storages that hold doubles. */
  Row allSizes() {
    return only(Size.values());
  }

  Row only(Api api) {
    apis = List.of(api);
    return this;
  }

  Row with(Threads kind) {
    threads = kind;
    return this;
  }

  Row units(int inTurn) {
    units = inTurn;
    return this;
  }

  Row blocks(int inBuffer) {
    blocks = inBuffer;
    return this;
  }
}
