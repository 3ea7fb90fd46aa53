package mpi4j.grid;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi4j.support.Job;
import mpi4j.support.Suite;

/** Files that NetCDF's own tools write. Each is made once, for all ranks and test runs. */
final class Samples {
  /** The formats, by the names that {@code ncgen -k} takes, and a compressed NetCDF-4. */
  static final List<String> FORMATS = List.of("nc3", "nc6", "nc5", "nc4", "deflated");

  private Samples() {}

  /** Writes a file. */
  interface Writer {
    void write(Path file) throws IOException;
  }

  /** Returns the file that a recipe describes in full, and writes it if nobody has. */
  static synchronized Path made(String recipe, Writer writer) {
    Path folder = Suite.root().resolve("tests/grid/build/samples");
    Path file =
        folder.resolve(UUID.nameUUIDFromBytes(recipe.getBytes(StandardCharsets.UTF_8)) + "");
    if (Files.exists(file)) {
      return file;
    }
    try (var lock =
        FileChannel.open(
            Files.createDirectories(folder).resolve("lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.WRITE)) {
      lock.lock();
      if (!Files.exists(file)) {
        Path draft = folder.resolve("draft");
        Files.deleteIfExists(draft);
        writer.write(draft);
        Files.move(draft, file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file;
  }

  /** Returns one of NetCDF's tools, and skips the test if it is absent. */
  static String tool(String name) {
    assumeTrue(
        Stream.of(System.getenv("PATH").split(":"))
            .anyMatch(folder -> Files.isExecutable(Path.of(folder, name))),
        name + " is not on the path: install netcdf-bin");
    return name;
  }

  /** Returns a file of Debian's {@code ferret-datasets}, and skips the test if it is absent. */
  static Path ferret(String name) {
    Path file = Path.of("/usr/share/ferret-vis/data", name);
    assumeTrue(Files.exists(file), file + " is absent: install ferret-datasets");
    return file;
  }

  /** Returns a NetCDF-4 file with the body of a CDL text. */
  static Path of(String cdl) {
    return of("nc4", cdl);
  }

  static Path of(String format, String cdl) {
    if (format.equals("deflated")) {
      Path plain = of(cdl);
      List<String> copy = List.of(tool("nccopy"), "-d4", "-s", "-M0", "-cx/8,y/5", plain + "");
      return made(
          copy.toString(),
          file ->
              Job.command(Stream.concat(copy.stream(), Stream.of(file)).toList())
                  .run()
                  .assertSuccess());
    }
    String ncgen = tool("ncgen");
    return made(
        format + cdl,
        file ->
            Job.command(ncgen, "-k", format, "-o", file)
                .stdin("netcdf sample {\n" + cdl + "\n}")
                .run()
                .assertSuccess());
  }

  /** Returns a file with the variable {@code z(x)}. */
  static Path line(String coordinates, String values) {
    return of(
        "dimensions: x = %d; variables: double x(x); double z(x); data: x = %s; z = %s;"
            .formatted(coordinates.split(",").length, coordinates, values));
  }

  /**
   * Returns a file with a rising axis of floats, a falling one, an uneven and unlimited one, and
   * three without coordinates. Its values are random, and some are missing in each possible way.
   */
  static Path kinds(String format) {
    Random random = new Random(9);
    int cells = 3 * 11 * 19;
    return of(
        format,
        """
        dimensions: x = 19; y = 11; time = UNLIMITED; i = 19; j = 11; k = 3; l = 2;
        variables:
          float x(x); double y(y); int time(time);
          float plain(time, y, x); plain:_FillValue = -1e34f;
          short packed(time, y, x);
            packed:scale_factor = 0.25; packed:add_offset = 100.; packed:_FillValue = 32767s;
          int bare(k, j, i);
          double four(time, l, y, x);
          byte one(time);
        data: x = %s; y = %s; time = 0, 1, 10;
          plain = %s; packed = %s; bare = %s; four = %s; one = -128, -127, 127;
        """
            .formatted(
                list(19, i -> 100 + i * 0.1),
                list(11, i -> 50 - 2.5 * i),
                list(cells, i -> i % 17 == 3 ? "_" : random.nextGaussian()),
                list(cells, i -> i % 13 == 5 ? "_" : random.nextInt(-32768, 32767)),
                list(cells, i -> i % 11 == 7 ? "_" : random.nextInt()),
                list(2 * cells, i -> random.nextGaussian())));
  }

  static String list(int count, IntFunction<Object> value) {
    return IntStream.range(0, count)
        .mapToObj(i -> String.valueOf(value.apply(i)))
        .collect(Collectors.joining(", "));
  }
}
