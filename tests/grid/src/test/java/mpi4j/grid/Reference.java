package mpi4j.grid;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import mpi4j.support.Job;
import mpi4j.support.Suite;

/**
 * A variable that {@code reference.py} wrote, as Python's libraries read it.
 *
 * @param positions the coordinates of one cell after another, as a bulk look-up takes them
 */
record Reference(Path file, String variable, double[] positions, double[] values) {
  /** Returns the folder of the files, and skips the test if Python's libraries are absent. */
  static Path folder() throws IOException {
    Path python = Suite.root().resolve(".toolchain/python/bin/python");
    assumeTrue(Files.isExecutable(python), python + " is absent: run tools/setup test");
    Path script = Suite.root().resolve("tests/grid/src/test/resources/reference.py");
    Path link =
        Samples.made(
            Files.readString(script),
            draft -> {
              Path folder = Files.createTempDirectory(draft.getParent(), "reference");
              Job.command(python, script, folder).timeoutSeconds(180).run().assertSuccess();
              Files.createSymbolicLink(draft, folder.getFileName());
            });
    return link.toRealPath();
  }

  static List<Reference> all(String kind) throws IOException {
    Path folder = folder();
    List<Reference> all = new ArrayList<>();
    for (String line : Files.readAllLines(folder.resolve("cases"))) {
      String[] words = line.split("\t");
      if (words[0].equals(kind)) {
        byte[] expected = Files.readAllBytes(folder.resolve(words[3]));
        all.add(of(folder.resolve(words[1]), words[2], ByteBuffer.wrap(expected).asDoubleBuffer()));
      }
    }
    return all;
  }

  private static Reference of(Path file, String variable, DoubleBuffer expected) {
    double[][] axes = new double[(int) expected.get()][];
    for (int axis = axes.length - 1; axis >= 0; axis--) {
      axes[axis] = new double[(int) expected.get()];
      expected.get(axes[axis]);
    }
    double[] values = new double[expected.remaining()];
    expected.get(values);
    double[] positions = new double[values.length * axes.length];
    for (int cell = 0; cell < values.length; cell++) {
      for (int axis = 0, rest = cell; axis < axes.length; rest /= axes[axis++].length) {
        positions[cell * axes.length + axis] = axes[axis][rest % axes[axis].length];
      }
    }
    return new Reference(file, variable, positions, values);
  }

  @Override
  public String toString() {
    return file.getFileName() + ", " + variable;
  }
}
