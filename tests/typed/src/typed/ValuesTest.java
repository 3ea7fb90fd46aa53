package typed;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.Serializable;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;
import mpi4j.Communicator;
import mpi4j.internal.Call;
import mpi4j.internal.Operation;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.io.TempDir;

/** What a value may be, and what arrives. */
class ValuesTest extends Base {
  private record Everything(
      boolean z,
      byte b,
      char c,
      short s,
      int i,
      long j,
      float f,
      double d,
      Kind kind,
      Nothing none) {}

  private record Nothing() {}

  private record Named(int id, String name) {}

  private record Wrapped(Named inner) {}

  private record Chain(int id, Chain rest) {}

  private record Report(String title, Particle best, List<Particle> all) implements Serializable {}

  private record Optional(int id, Kind kind) implements Serializable {}

  private record Counted(int number) {
    static int made;

    Counted {
      made++;
    }

    @Override
    public int number() {
      return -number;
    }
  }

  @MpiTest(ranks = 1)
  void aPlainRecordKeepsEveryKindOfComponent() {
    Everything all =
        new Everything(
            true,
            Byte.MIN_VALUE,
            '\uffee',
            Short.MIN_VALUE,
            Integer.MIN_VALUE,
            Long.MIN_VALUE + 1,
            -0f,
            Double.NaN,
            Kind.ELECTRON,
            new Nothing());

    assertEquals(all, copy(all));
    assertEquals(
        List.of(new Nothing(), new Nothing()), copy(List.of(new Nothing(), new Nothing())));
  }

  @MpiTest(ranks = 1)
  void aRecordIsRebuiltFromItsFieldsThroughItsCanonicalConstructor() {
    Counted own = new Counted(3);
    int made = Counted.made;

    assertEquals(own, copy(own));
    assertEquals(made + 1, Counted.made);
  }

  @MpiTest(ranks = 1)
  void arraysAndListsKeepTheirElements() {
    Particle[] particles = list(3, Particle::number).toArray(new Particle[0]);
    double[][] rows = {{1, 2}, null, {}};

    assertArrayEquals(particles, copy(particles));
    assertArrayEquals(new Particle[0], copy(new Particle[0]));
    assertArrayEquals(new Particle[][] {particles}, copy(new Particle[][] {particles}));
    assertArrayEquals(
        new Particle[] {null, particles[0]}, copy(new Particle[] {null, particles[0]}));
    assertArrayEquals(rows, copy(rows));
    assertArrayEquals(rows, copy(Arrays.asList(rows)).toArray());
    assertArrayEquals(new boolean[] {true, false}, copy(new boolean[] {true, false}));
    assertEquals(List.of(), copy(List.of()));
    assertEquals(List.of("b"), copy(new ArrayList<>(List.of("a", "b")).subList(1, 2)));
    LinkedList<Particle> linked = copy(new LinkedList<>(List.of(particles)));
    assertEquals(List.of(particles), linked);
    assertNull(copy(null));
  }

  @MpiTest(ranks = 1)
  void anythingSerializableMayHoldPlainRecords() {
    Report report = new Report("run", Particle.number(1), list(2, Particle::number));
    Map<Vector, Report> map = Map.of(new Vector(1, 2, 3), report);

    assertEquals(map, copy(map));
    assertNotSame(report, copy(report));
    assertEquals(new Optional(1, null), copy(new Optional(1, null)));
  }

  @MpiTest(ranks = 1)
  void arraysAndRecordsTravelAsRawMemory() {
    List<Particle> particles = list(1000, Particle::number);

    assertTakes(1000 * 40, particles);
    assertTakes(1000 * 40, particles.toArray(new Particle[0]));
    assertTakes(1000 * 8, list(1000, i -> new Optional(i, Kind.ION)));
    assertTakes(1000 * 8, new double[1000]);
    assertTakes(1000 * (8 + 8), list(1000, i -> new boolean[8]));
    assertTakes(1000 * (8 + 8), list(1000, i -> new double[1]));
  }

  @MpiTest(ranks = 1)
  void anotherComponentIsRefusedByName() {
    assertFails(() -> copy(new Named(1, "a")), "component name of Named is a String");
    assertFails(() -> copy(List.of(new Wrapped(null))), "Wrapped is not a plain", "component name");
    assertFails(() -> copy(new Chain(1, null)), "component rest of Chain", "contain itself");
    assertFails(
        () -> copy(new Particle((byte) 0, 0, null, Kind.ION, true)),
        "component at of Particle is null");
    assertFails(
        () -> copy(new Particle((byte) 0, 0, new Vector(0, 0, 0), null, true)),
        "component kind of Particle is null");
  }

  @MpiTest(ranks = 1)
  void anotherVersionOfARecordIsRefused(@TempDir Path folder) throws Exception {
    List<String> versions =
        List.of(
            "public record Dot(int x, int y, Ink ink) {} enum Ink {RED, BLUE}",
            "public record Dot(int y, int x, Ink ink) {} enum Ink {RED, BLUE}",
            "public record Dot(int x, int y, Ink ink) {} enum Ink {BLUE, RED}");
    Class<?> first = compile(folder.resolve("0"), versions.get(0));
    Object red = first.getRecordComponents()[2].getType().getEnumConstants()[0];
    Object dot = first.getConstructors()[0].newInstance(1, 2, red);

    assertEquals(dot, world.sendReceive(dot, 0, first, 0, 0));
    for (int i = 1; i < versions.size(); i++) {
      Class<?> other = compile(folder.resolve("" + i), versions.get(i));
      assertFails(
          () -> world.sendReceive(dot, 0, other, 0, 0),
          "record classes differ: the sender has Dot(int x, int y, Ink{RED, BLUE} ink)");
    }
  }

  @SuppressWarnings("unchecked")
  private <T> T copy(T value) {
    return (T) world.sendReceive(value, 0, Object.class, 0, 0);
  }

  /** The message may have a header too. */
  private void assertTakes(int bytes, Object value) {
    world.send(value, 0, 0);
    Communicator comm = mpi.MPI.COMM_WORLD;
    long length = Call.of(Operation.PROBE, comm.engineHandle()).from(0, 0).run();
    world.receive(Object.class, 0, 0);
    assertTrue(bytes <= length && length < bytes + 300, () -> length + " bytes");
  }

  private static Class<?> compile(Path folder, String source)
      throws IOException, ClassNotFoundException {
    Path file = Files.writeString(Files.createDirectory(folder).resolve("Dot.java"), source);
    assertEquals(
        0,
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, null, "-proc:none", "-cp", "", "" + file));
    return new URLClassLoader(new URL[] {folder.toUri().toURL()}).loadClass("Dot");
  }
}
