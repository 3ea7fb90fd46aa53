package mpi4j.grid;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import mpi4j.support.Job;

/**
 * Cells of a variable as {@code ncdump} shows them, unpacked, with NaN for its {@code _}: all of a
 * small variable, and an even sample of a large one.
 */
record Dump(Path file, String variable, List<Cell> cells) {
  private static final int SAMPLE = 1500;

  /** A cell's value, and a position that is nearer to it than to any other. */
  record Cell(double[] position, double value) implements Serializable {}

  static Dump of(Path file, String variable) {
    Path saved =
        Samples.made(
            "dump " + file + " " + variable + " " + SAMPLE,
            target -> {
              try (var out = new ObjectOutputStream(Files.newOutputStream(target))) {
                out.writeObject(read(file, variable));
              }
            });
    try (var in = new ObjectInputStream(Files.newInputStream(saved))) {
      return new Dump(file, variable, List.of((Cell[]) in.readObject()));
    } catch (IOException | ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  /** Opens the variables as the levels of one grid of doubles, and checks each. */
  static void assertShownBy(GridBuilder builder, List<Dump> levels) {
    levels.forEach(dump -> builder.level(dump.file, dump.variable));
    try (Grid grid = builder.type(CellType.DOUBLE).open()) {
      for (int level = 0; level < levels.size(); level++) {
        levels.get(level).assertShownBy(grid, level);
      }
    }
  }

  void assertShownBy(Grid grid, int level) {
    double[] all = new double[cells.size()];
    grid.getDoubles(
        cells.stream().flatMapToDouble(it -> Arrays.stream(it.position)).toArray(), all, level);
    for (int i = 0; i < all.length; i++) {
      Cell cell = cells.get(i);
      assertEquals(cell.value, grid.getDouble(cell.position, level), () -> where(cell));
      assertEquals(cell.value, all[i], () -> where(cell));
    }
  }

  private String where(Cell cell) {
    return file + " " + variable + " at " + Arrays.toString(cell.position);
  }

  private static Cell[] read(Path file, String variable) throws IOException {
    String header = Job.command(Samples.tool("ncdump"), "-h", file).run().assertSuccess().stdout();
    List<double[]> axes = new ArrayList<>();
    for (String dimension : find(header, " " + variable + "\\((.*)\\) ;", null).split(", ")) {
      int length = Integer.parseInt(find(header, "\t" + dimension + " = \\D*(\\d+)", null));
      var coordinates =
          header.contains(" " + dimension + "(" + dimension + ")")
              ? values(file, header, dimension, 1)
              : Map.<Integer, Double>of();
      axes.add(
          0,
          IntStream.range(0, length)
              .mapToDouble(i -> coordinates.getOrDefault(i, (double) i))
              .toArray());
    }
    int count = axes.stream().mapToInt(axis -> axis.length).reduce(1, Math::multiplyExact);
    int every = count / SAMPLE | 1;
    double scale = Double.parseDouble(find(header, variable + ":scale_factor = (.*) ;", "1"));
    double offset = Double.parseDouble(find(header, variable + ":add_offset = (.*) ;", "-0"));
    Random random = new Random(1);
    Map<Integer, Double> values = values(file, header, variable, every);
    assertEquals((count - 1) / every + 1, values.size());
    return values.entrySet().stream()
        .map(it -> new Cell(near(axes, it.getKey(), random), it.getValue() * scale + offset))
        .toArray(Cell[]::new);
  }

  /** Returns a position up to 45% of the way from a cell to a neighbour, along each axis. */
  private static double[] near(List<double[]> axes, int cell, Random random) {
    double[] position = new double[axes.size()];
    int rest = cell;
    for (int axis = 0; axis < position.length; axis++) {
      double[] at = axes.get(axis);
      int index = rest % at.length;
      int other = Math.max(0, Math.min(at.length - 1, index + (random.nextBoolean() ? 1 : -1)));
      position[axis] = at[index] + random.nextDouble(0.45) * (at[other] - at[index]);
      rest /= at.length;
    }
    return position;
  }

  /** Returns every so many values of a variable, by their index. */
  private static Map<Integer, Double> values(Path file, String header, String variable, int every)
      throws IOException {
    boolean isFloat = header.contains("\tfloat " + variable + "(");
    Process ncdump =
        new ProcessBuilder("ncdump", "-p", "9,17", "-v", variable, file.toString()).start();
    Map<Integer, Double> values = new HashMap<>();
    try (BufferedReader lines = ncdump.inputReader()) {
      int index = 0;
      for (String line :
          (Iterable<String>) lines.lines().dropWhile(it -> !it.equals("data:")).skip(1)::iterator) {
        for (String word : line.substring(line.indexOf('=') + 1).replace(';', ' ').split(",")) {
          if (!word.isBlank() && !word.equals("}") && index++ % every == 0) {
            double value =
                word.contains("_")
                    ? Double.NaN
                    : isFloat ? Float.parseFloat(word) : Double.parseDouble(word);
            values.put(index - 1, value);
          }
        }
      }
    }
    assertEquals(0, ncdump.onExit().join().exitValue());
    return values;
  }

  private static String find(String header, String pattern, String otherwise) {
    Matcher matcher = Pattern.compile(pattern).matcher(header);
    boolean found = matcher.find();
    assertTrue(found || otherwise != null, () -> pattern + " is not in " + header);
    return found ? matcher.group(1) : otherwise;
  }
}
