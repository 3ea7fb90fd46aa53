package mpi4j.openmpi;

import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.next;
import static mpi4j.openmpi.Fixtures.previous;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import mpi.DoubleComplex;
import mpi.DoubleInt;
import mpi.FloatComplex;
import mpi.FloatInt;
import mpi.Int2;
import mpi.LongInt;
import mpi.MPI;
import mpi.ShortInt;
import mpi.Struct;
import mpi4j.junit.MpiTest;

/** Records, pairs and complex numbers. */
class StructTest {
  /** A field and an array field of each primitive. */
  private static final class Primitives extends Struct {
    final int oneByte = addByte();
    final int twoBytes = addByte(2);
    final int oneChar = addChar();
    final int twoChars = addChar(2);
    final int oneShort = addShort();
    final int twoShorts = addShort(2);
    final int oneInt = addInt();
    final int twoInts = addInt(2);
    final int oneLong = addLong();
    final int twoLongs = addLong(2);
    final int oneFloat = addFloat();
    final int twoFloats = addFloat(2);
    final int oneDouble = addDouble();
    final int twoDoubles = addDouble(2);

    @Override
    protected Data newData() {
      return new Data();
    }

    final class Data extends Struct.Data {
      void fill(int seed) {
        putByte(oneByte, (byte) seed);
        putByte(twoBytes, 1, (byte) (seed + 1));
        putChar(oneChar, (char) (seed + 2));
        putChar(twoChars, 1, (char) (seed + 3));
        putShort(oneShort, (short) (seed + 4));
        putShort(twoShorts, 1, (short) (seed + 5));
        putInt(oneInt, seed + 6);
        putInt(twoInts, 1, seed + 7);
        putLong(oneLong, seed + 8);
        putLong(twoLongs, 1, seed + 9);
        putFloat(oneFloat, seed + 10);
        putFloat(twoFloats, 1, seed + 11);
        putDouble(oneDouble, seed + 12);
        putDouble(twoDoubles, 1, seed + 13);
      }

      double[] values() {
        return new double[] {
          getByte(oneByte),
          getByte(twoBytes, 1),
          getChar(oneChar),
          getChar(twoChars, 1),
          getShort(oneShort),
          getShort(twoShorts, 1),
          getInt(oneInt),
          getInt(twoInts, 1),
          getLong(oneLong),
          getLong(twoLongs, 1),
          getFloat(oneFloat),
          getFloat(twoFloats, 1),
          getDouble(oneDouble),
          getDouble(twoDoubles, 1)
        };
      }

      int intAt(int field, int index) {
        return getInt(field, index);
      }
    }
  }

  private static final class Nest extends Struct {
    final int pair = addStruct(MPI.int2);
    final int pairs = addStruct(MPI.doubleInt, 2);
    final int number = addData(MPI.FLOAT_COMPLEX);
    final int numbers = addData(MPI.DOUBLE_COMPLEX, 2);

    @Override
    protected Data newData() {
      return new Data();
    }

    final class Data extends Struct.Data {
      Int2.Data pair() {
        return getData(MPI.int2, pair);
      }

      DoubleInt.Data pair(int index) {
        return getData(MPI.doubleInt, pairs, index);
      }

      FloatComplex number() {
        return FloatComplex.get(getBuffer(MPI.FLOAT_COMPLEX, number));
      }

      DoubleComplex number(int index) {
        return DoubleComplex.get(getBuffer(MPI.DOUBLE_COMPLEX, numbers, index));
      }
    }
  }

  private static final class Open extends Struct {
    @Override
    protected Data newData() {
      return new Data() {};
    }
  }

  @MpiTest
  void everyPrimitiveFieldTravels() {
    Primitives layout = new Primitives();
    byte[] sent = new byte[2 * layout.getExtent()];
    layout.<Primitives.Data>getData(sent).fill(1);
    layout.<Primitives.Data>getData(sent, 1).fill(20 + rank());
    ByteBuffer got = MPI.newByteBuffer(sent.length).position(3);
    world().sendRecv(sent, 2, layout.getType(), next(), 0, got, 2, layout.getType(), previous(), 0);
    Primitives.Data first = layout.getData(got);
    Primitives.Data second = layout.getData(got, 1);
    assertArrayEquals(IntStream.range(0, 14).mapToDouble(i -> 1 + i).toArray(), first.values());
    assertArrayEquals(
        IntStream.range(0, 14).mapToDouble(i -> 20 + previous() + i).toArray(), second.values());
    assertSame(got, first.getBuffer());
    assertEquals(20 + previous(), second.getBuffer().get(0));
    assertThrows(AssertionError.class, () -> first.intAt(layout.oneLong, 0));
    assertThrows(AssertionError.class, () -> first.intAt(layout.twoInts, 2));
  }

  @MpiTest
  void nestedRecordsAndDatatypesTravel() {
    Nest layout = new Nest();
    assertArrayEquals(
        ints(0, 8, 40, 48, 80),
        ints(layout.pair, layout.pairs, layout.number, layout.numbers, layout.getExtent()));
    byte[] records = new byte[2 * layout.getExtent()];
    Nest.Data second = layout.getData(records, 1);
    if (rank() == 0) {
      second.pair().putIndex(1);
      second.pair(1).putValue(2);
      second.number().putImag(3);
      second.number(1).putReal(4);
    }
    world().bcast(records, 2, layout.getType(), 0);
    assertEquals(1, second.pair().getIndex());
    assertEquals(2, second.pair(1).getValue());
    assertEquals(3, second.number().getImag());
    assertEquals(4, second.number(1).getReal());
    assertEquals(4, ByteBuffer.wrap(records).order(ByteOrder.nativeOrder()).getDouble(80 + 64));
  }

  @MpiTest(ranks = 1)
  void fieldsArePackedAndOnlyTheEndIsPadded() {
    Struct struct = new Open();
    assertArrayEquals(ints(0, 1, 9), ints(struct.addByte(), struct.addDouble(), struct.addByte()));
    assertThrows(IllegalArgumentException.class, () -> struct.setOffset(9));
    assertSame(struct, struct.setOffset(40));
    assertEquals(16, struct.getExtent());
    assertEquals(10, struct.getType().getSize());
    assertSame(struct.getType(), struct.getType());
    assertThrows(AssertionError.class, struct::addInt);
    assertThrows(AssertionError.class, () -> struct.setOffset(50));

    Struct late = new Open().setOffset(8);
    assertEquals(8, late.addInt());
    assertEquals(List.of(8, 4), List.of(late.getType().getLb(), late.getExtent()));
  }

  @MpiTest(ranks = 1)
  void thePairStructsHaveTheExtentsOfThePairTypes() {
    Map.of(
            MPI.int2,
            MPI.INT2,
            MPI.shortInt,
            MPI.SHORT_INT,
            MPI.longInt,
            MPI.LONG_INT,
            MPI.floatInt,
            MPI.FLOAT_INT,
            MPI.doubleInt,
            MPI.DOUBLE_INT)
        .forEach(
            (struct, type) -> {
              assertEquals(type.getExtent(), struct.getExtent());
              assertNotSame(type, struct.getType());
            });
  }

  @MpiTest
  void int2FindsTheLocationOfAnExtreme() {
    byte[] pairs = new byte[2 * MPI.int2.getExtent()];
    Int2.Data second = MPI.int2.getData(pairs, 1);
    second.putValue(rank() - 3);
    second.putIndex(10 + rank());
    world().allReduce(pairs, 2, MPI.INT2, MPI.MAXLOC);
    assertEquals(-2, second.getValue());
    assertEquals(11, second.getIndex());
  }

  @MpiTest
  void shortIntFindsTheLocationOfAnExtreme() {
    byte[] pairs = new byte[2 * MPI.shortInt.getExtent()];
    ShortInt.Data second = MPI.shortInt.getData(pairs, 1);
    second.putValue((short) (rank() - 3));
    second.putIndex(10 + rank());
    world().allReduce(pairs, 2, MPI.SHORT_INT, MPI.MINLOC);
    assertEquals(-3, second.getValue());
    assertEquals(10, second.getIndex());
  }

  @MpiTest
  void longIntFindsTheLocationOfAnExtreme() {
    byte[] pairs = new byte[2 * MPI.longInt.getExtent()];
    LongInt.Data second = MPI.longInt.getData(pairs, 1);
    second.putValue(rank() - 3);
    second.putIndex(10 + rank());
    world().allReduce(pairs, 2, MPI.LONG_INT, MPI.MAXLOC);
    assertEquals(-2, second.getValue());
    assertEquals(11, second.getIndex());
  }

  @MpiTest
  void floatIntFindsTheLocationOfAnExtreme() {
    byte[] pairs = new byte[2 * MPI.floatInt.getExtent()];
    FloatInt.Data second = MPI.floatInt.getData(pairs, 1);
    second.putValue(rank() - 3);
    second.putIndex(10 + rank());
    world().allReduce(pairs, 2, MPI.FLOAT_INT, MPI.MAXLOC);
    assertEquals(-2, second.getValue());
    assertEquals(11, second.getIndex());
  }

  @MpiTest
  void doubleIntFindsTheLocationOfAnExtreme() {
    byte[] pairs = new byte[2 * MPI.doubleInt.getExtent()];
    DoubleInt.Data second = MPI.doubleInt.getData(pairs, 1);
    second.putValue(rank() - 3);
    second.putIndex(10 + rank());
    world().allReduce(pairs, 2, MPI.DOUBLE_INT, MPI.MAXLOC);
    assertEquals(-2, second.getValue());
    assertEquals(11, second.getIndex());
  }

  @MpiTest
  void floatComplexNumbersAreLiveViewsAndMultiply() {
    float[] array = {1, 0, 0, 0};
    FloatComplex.get(array, 1).putReal(1 + 2 * rank());
    FloatComplex.get(array, 1).putImag(2 + 2 * rank());
    world().allReduce(array, 2, MPI.FLOAT_COMPLEX, MPI.PROD);
    assertArrayEquals(new float[] {1, 0, -5, 10}, array);
    assertEquals(1, FloatComplex.get(array).getReal());

    FloatBuffer buffer = FloatBuffer.wrap(array).position(2);
    assertEquals(1, FloatComplex.get(buffer).getReal());
    assertSame(buffer, FloatComplex.get(buffer).getBuffer());
    assertEquals(10, FloatComplex.get(buffer, 1).getImag());
    assertEquals(-5, FloatComplex.get(buffer, 1).getBuffer().get(0));

    ByteBuffer bytes = ByteBuffer.allocate(64).putFloat(99).putFloat(1).putFloat(2).putFloat(3);
    bytes.position(Float.BYTES);
    assertEquals(2, FloatComplex.get(bytes).getImag());
    assertEquals(3, FloatComplex.get(bytes, 1).getReal());
  }

  @MpiTest
  void doubleComplexNumbersAreLiveViewsAndMultiply() {
    double[] array = {1, 0, 0, 0};
    DoubleComplex.get(array, 1).putReal(1 + 2 * rank());
    DoubleComplex.get(array, 1).putImag(2 + 2 * rank());
    world().allReduce(array, 2, MPI.DOUBLE_COMPLEX, MPI.PROD);
    assertArrayEquals(new double[] {1, 0, -5, 10}, array);
    assertEquals(1, DoubleComplex.get(array).getReal());

    DoubleBuffer buffer = DoubleBuffer.wrap(array).position(2);
    assertEquals(1, DoubleComplex.get(buffer).getReal());
    assertSame(buffer, DoubleComplex.get(buffer).getBuffer());
    assertEquals(10, DoubleComplex.get(buffer, 1).getImag());
    assertEquals(-5, DoubleComplex.get(buffer, 1).getBuffer().get(0));

    ByteBuffer bytes = ByteBuffer.allocate(64).putDouble(99).putDouble(1).putDouble(2).putDouble(3);
    bytes.position(Double.BYTES);
    assertEquals(2, DoubleComplex.get(bytes).getImag());
    assertEquals(3, DoubleComplex.get(bytes, 1).getReal());
  }
}
