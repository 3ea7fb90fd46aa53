package mpi4j.grid;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * How a cell lies in memory: its members, and in some integer grids a byte that marks it missing.
 */
final class CellFormat {
  final List<Member> members;

  /** The bytes of the members, with the padding of a record. */
  final int size;

  /** The bytes from one cell to the next. */
  final int stride;

  private final Primitive first;
  private final int firstOffset;
  private final boolean isPlainFloat;

  CellFormat(List<Member> members, int size, boolean isFlagged) {
    this.members = List.copyOf(members);
    this.size = size;
    stride = isFlagged ? size + 1 : size;
    first = members.get(0).type();
    firstOffset = members.get(0).offset();
    isPlainFloat = first == Primitive.FLOAT && firstOffset == 0;
  }

  /** Returns the number of elements in all members. */
  int elements() {
    int elements = 0;
    for (Member member : members) {
      elements += member.count();
    }
    return elements;
  }

  /** Returns whether a cell is nothing but an array of the type, with no padding. */
  boolean isArrayOf(Primitive type) {
    int end = 0;
    for (Member member : members) {
      if (!member.type().fits(type) || member.offset() != end) {
        return false;
      }
      end += member.count() * type.size();
    }
    return end == size;
  }

  boolean isFloating() {
    return first.isFloating();
  }

  /** Returns whether an integer cell is marked as missing. Floating ones are NaN instead. */
  boolean isFlagged(ByteBuffer page, int cell) {
    return stride > size && page.get(cell + size) != 0;
  }

  /** Returns the first element, or NaN if it is missing. */
  float readFloat(ByteBuffer page, int cell) {
    return isPlainFloat ? page.getFloat(cell) : (float) readDouble(page, cell);
  }

  /** Returns the first element, or NaN if it is missing. */
  double readDouble(ByteBuffer page, int cell) {
    return isFlagged(page, cell) ? Double.NaN : first.readDouble(page, cell + firstOffset);
  }

  /** Returns the first element, which must not be missing. */
  long readLong(ByteBuffer page, int cell) {
    return first.readLong(page, cell + firstOffset);
  }

  /** Adds a multiple of the cell's leading elements to as many sums. */
  void accumulate(ByteBuffer page, int cell, double weight, double[] sums, int count) {
    double factor = isFlagged(page, cell) ? Double.NaN : weight;
    int next = 0;
    for (Member member : members) {
      Primitive type = member.type();
      for (int i = 0; i < member.count() && next < count; i++) {
        sums[next++] += factor * type.readDouble(page, cell + member.offset() + i * type.size());
      }
    }
  }
}
