package mpi4j.grid;

import static mpi4j.grid.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import mpi4j.grid.GridException.Reason;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Conversions, packing, missing values and records. */
class ValueTest {
  private static final double[] FIRST = {0};
  private static final double[] SECOND = {1};
  private static final double[] THIRD = {2};

  private static final String RECORDS =
      """
      types:
        compound rock { float rho; float mu; float lambda; };
        compound pair { short a; ubyte b; };
        compound mixed { int id; double weight(2); pair inner; };
        compound odd { short a; short b; short c; };
        compound named { string name; };
      dimensions: x = 3;
      variables: rock z(x); z:_DeflateLevel = 1; z:_ChunkSizes = 2;
        mixed m(x); odd o(x); named n(x); float f(x);
      data: z = {1, 2, 3}, {4, 5, 6}, {7, 8, 9};
        m = {1, {0, 0}, {0, 0}}, {-2, {0.5, 1.5}, {-3, 200}}, {3, {0, 0}, {0, 0}};
      """;

  private static GridBuilder three(String type, String attributes, String values) {
    return Grid.builder()
        .level(
            Samples.of(
                "dimensions: x = 3; variables: %s z(x); %s data: z = %s;"
                    .formatted(type, attributes, values)));
  }

  private static GridBuilder records(String variable) {
    return Grid.builder().level(Samples.of(RECORDS), variable).type(CellType.RECORD);
  }

  @ParameterizedTest
  @EnumSource(names = "RECORD", mode = EnumSource.Mode.EXCLUDE)
  void valuesAreCastAsJavaCastsThemOnLoadAndOnReturn(CellType type) {
    double[] values = {-2.7, 300.9, 1e12};
    try (Grid grid = three("double", "", "-2.7, 300.9, 1e12").type(type).open()) {
      assertEquals(type.primitive.size(), grid.getVarSize());
      for (int i = 0; i < values.length; i++) {
        Number held =
            switch (type) {
              case BYTE -> Byte.valueOf((byte) values[i]);
              case INT -> Integer.valueOf((int) values[i]);
              case LONG -> Long.valueOf((long) values[i]);
              case FLOAT -> Float.valueOf((float) values[i]);
              default -> Double.valueOf(values[i]);
            };
        double[] position = {i};
        assertEquals(held.byteValue(), grid.getByte(position));
        assertEquals(held.intValue(), grid.getInt(position));
        assertEquals(held.longValue(), grid.getLong(position));
        assertEquals(held.floatValue(), grid.getFloat(position));
        assertEquals(held.doubleValue(), grid.getDouble(position));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BYTE", "INT", "FLOAT"})
  void bytesKeepTheSignednessOfTheFile(CellType type) {
    try (Grid signed = three("byte", "", "-1, 0, 0").type(type).open();
        Grid unsigned = three("ubyte", "", "255, 0, 0").type(type).open();
        Grid marked =
            three("byte", "z:_Unsigned = \"true\"; z:_FillValue = -2b;", "-1, -2, 0")
                .type(type)
                .open()) {
      assertEquals(-1, signed.getInt(FIRST));
      assertEquals(255, unsigned.getInt(FIRST));
      assertEquals(255, marked.getInt(FIRST));
      assertEquals(Float.NaN, marked.getFloat(SECOND));
    }
  }

  @Test
  void longsKeepEveryBit() {
    try (Grid grid = three("int64", "", "9007199254740993, -1, 0").type(CellType.LONG).open()) {
      long[] values = new long[2];
      grid.getLongs(new double[] {0, 1}, values);
      assertArrayEquals(new long[] {9007199254740993L, -1}, values);
    }
  }

  @ParameterizedTest
  @EnumSource(names = "RECORD", mode = EnumSource.Mode.EXCLUDE)
  void aMissingValueIsNanOrAnExceptionAndIsFoundBeforeUnpacking(CellType type) {
    String attributes =
        "z:_FillValue = 10s; z:missing_value = 3s, 4s; z:scale_factor = 2.; z:add_offset = 8.;";
    try (Grid grid = three("short", attributes, "1, 10, 4").type(type).open()) {
      assertEquals(10, grid.getInt(FIRST));
      assertEquals(Float.NaN, grid.getFloat(SECOND));
      assertEquals(Double.NaN, grid.getDouble(THIRD));
      assertRefused(Reason.MISSING_VALUE, () -> grid.getByte(SECOND), "[1.0] is missing");
      assertRefused(Reason.MISSING_VALUE, () -> grid.getInt(SECOND));
      assertRefused(Reason.MISSING_VALUE, () -> grid.getLong(THIRD));
    }
    try (Grid raw = three("short", attributes, "1, 10, 4").type(type).rawValues().open()) {
      float[] values = new float[3];
      raw.getFloats(new double[] {0, 1, 2}, values);
      assertArrayEquals(new float[] {1, 10, 4}, values);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-99.9", "-99.9f", "\"-99.9\""})
  void aMissingValueOfAnotherTypeThanItsVariableIsFound(String attribute) {
    try (Grid grid = three("float", "z:missing_value = " + attribute + ";", "-99.9, 1, _").open()) {
      assertEquals(Float.NaN, grid.getFloat(FIRST));
      assertEquals(1, grid.getFloat(SECOND));
      assertEquals(Float.NaN, grid.getFloat(THIRD));
    }
  }

  @Test
  void aCellOutsideTheValidRangeIsMissingEvenFromIntegers() {
    GridBuilder builder = three("byte", "z:valid_range = 1b, 5b;", "0, 5, 6").type(CellType.INT);
    try (Grid grid = builder.open();
        Grid raw = builder.rawValues().open()) {
      assertEquals(Float.NaN, grid.getFloat(FIRST));
      assertEquals(5, grid.getInt(SECOND));
      assertRefused(Reason.MISSING_VALUE, () -> grid.getInt(THIRD));
      assertEquals(6, raw.getInt(THIRD));
    }
  }

  @Test
  void aValidRangeInUnpackedUnitsIsNotAppliedToPackedValues() {
    String attributes = "z:valid_range = 150.f, 350.f; z:add_offset = 300.f;";
    try (Grid grid = three("short", attributes, "-20, 0, 0").open()) {
      assertEquals(280, grid.getFloat(FIRST));
    }
  }

  @Test
  void aScaleThatIsNoNumberIsRefused() {
    GridBuilder builder = three("short", "z:scale_factor = \"tenth\";", "1, 2, 3");
    assertRefused(Reason.VARIABLE, builder::open, "scale_factor", "tenth");
  }

  @ParameterizedTest
  @EnumSource
  void aRecordIsCopiedWholeAndAScalarGetterGivesItsFirstMember(StorageMode storage) {
    try (Grid grid = records("z").arrayOf(CellType.FLOAT).storage(storage).blockSize(0, 2).open()) {
      float[] rock = {0, 0, 0, -1};
      grid.getBuf(rock, THIRD);
      assertArrayEquals(new float[] {7, 8, 9, -1}, rock);
      assertEquals(12, grid.getVarSize());
      assertEquals(4, grid.getInt(SECOND));
      double[] between = new double[3];
      grid.interpolate(between, new double[] {1.25});
      assertArrayEquals(new double[] {4.75, 5.75, 6.75}, between);
    }
  }

  @Test
  void theMembersOfARecordComeFromTheFile() {
    try (Grid grid = records("m").open()) {
      assertEquals(
          List.of(
              new Member("id", Primitive.INT, 0, 1),
              new Member("weight", Primitive.DOUBLE, 8, 2),
              new Member("inner.a", Primitive.SHORT, 24, 1),
              new Member("inner.b", Primitive.UNSIGNED_BYTE, 26, 1)),
          grid.getMembers());
      ByteBuffer cell = ByteBuffer.allocate(40).order(ByteOrder.nativeOrder()).position(8);
      grid.getBuf(cell, SECOND);
      assertEquals(8 + grid.getVarSize(), cell.position());
      assertEquals(1.5, cell.getDouble(8 + 16));
      assertEquals(-2, grid.getFloat(SECOND));
      double[] elements = new double[5];
      grid.interpolate(elements, SECOND);
      assertArrayEquals(new double[] {-2, 0.5, 1.5, -3, 200}, elements);
    }
  }

  @Test
  void getBufCopiesTheOneElementOfAScalar() {
    try (Grid grid = three("short", "", "258, _, 0").type(CellType.INT).open()) {
      byte[] bytes = new byte[4];
      grid.getBuf(bytes, FIRST);
      assertEquals(258, ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).getInt());
      assertRefused(Reason.MISSING_VALUE, () -> grid.getBuf(new int[1], SECOND));
    }
  }

  @Test
  void aBufferThatIsTooShortOrOfAnotherTypeIsRefused() {
    try (Grid grid = records("z").open()) {
      var wrong = IllegalArgumentException.class;
      assertRefused(wrong, () -> grid.getBuf(new byte[11], FIRST), "room for 11", "has 12");
      assertRefused(wrong, () -> grid.getBuf(ByteBuffer.allocate(12).position(1), FIRST));
      assertRefused(wrong, () -> grid.getBuf(new float[2], FIRST), "room for 2", "has 3");
      assertRefused(wrong, () -> grid.getBuf(new double[3], FIRST), "not an array of DOUBLE");
      assertRefused(wrong, () -> grid.interpolate(new double[2], FIRST), "room for 2");
    }
  }

  @Test
  void recordsThatAreNotWhatWasAskedForAreRefusedAtOpen() {
    assertRefused(Reason.RECORD, records("z").type(CellType.FLOAT)::open, "CellType.RECORD");
    assertRefused(Reason.RECORD, records("f")::open, "plain numbers");
    assertRefused(Reason.RECORD, records("o").arrayOf(CellType.FLOAT)::open, "6 bytes");
    assertRefused(Reason.RECORD, records("z").arrayOf(CellType.INT)::open, "rho");
    assertRefused(Reason.RECORD, records("n")::open, "member name");
    assertRefused(
        Reason.RECORD_MISMATCH,
        records("z").level(Samples.of(RECORDS), "o")::open,
        "6 bytes",
        "12 bytes");
  }
}
