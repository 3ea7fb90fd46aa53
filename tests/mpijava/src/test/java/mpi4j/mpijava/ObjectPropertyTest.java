package mpi4j.mpijava;

import static mpi4j.mpijava.ObjectGraphs.EVENTS;
import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidClassException;
import java.io.NotSerializableException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import mpi.MPI;
import mpi.MPIException;
import mpi4j.junit.MpiTest;
import mpi4j.support.Job;
import org.junit.jupiter.api.Test;

/**
 * What arrives is what Java serialization gives. Two graphs count as equal if they serialize to the
 * same bytes, which shows what they share and the order of their maps, and if their classes' code
 * has seen the same on the way.
 */
class ObjectPropertyTest {
  private static final int GRAPHS = 1500;
  private static final int HEADER = 24;

  /** This byte of the header is 1 if mpi4j's own writer has made the stream. */
  private static final int IS_PLAIN = 17;

  private static final byte[] ROOM = new byte[1 << 20];

  static final class Before implements Serializable {
    private static final long serialVersionUID = 1L;
    int kept = 4;
  }

  static final class Longer implements Serializable {
    private static final long serialVersionUID = 1L;
    int added = 1;
    int kept;
  }

  static final class Hooked implements Serializable {
    private static final long serialVersionUID = 1L;
    int kept;

    private Object readResolve() {
      return "resolved " + kept;
    }
  }

  static final class Second implements Serializable {
    private static final long serialVersionUID = 2L;
    int kept;
  }

  private static byte[] pack(Object... objects) {
    return Arrays.copyOf(ROOM, WORLD.Pack(objects, 0, objects.length, MPI.OBJECT, ROOM, 0));
  }

  private static Object[] unpack(byte[] packed, int count) {
    Object[] objects = new Object[count];
    WORLD.Unpack(packed, 0, objects, 0, count, MPI.OBJECT);
    return objects;
  }

  private static byte[] streamOf(byte[] packed) {
    return Arrays.copyOfRange(packed, HEADER, packed.length);
  }

  private static byte[] serialize(Object[] objects) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      for (Object object : objects) {
        out.writeObject(object);
      }
    }
    return bytes.toByteArray();
  }

  private static Object[] deserialize(byte[] stream, int count, String filter) throws Exception {
    ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(stream));
    if (filter != null) {
      in.setObjectInputFilter(ObjectInputFilter.Config.createFilter(filter));
    }
    Object[] objects = new Object[count];
    for (int i = 0; i < count; i++) {
      objects[i] = in.readObject();
    }
    return objects;
  }

  private static List<String> takeEvents() {
    List<String> events = List.copyOf(EVENTS);
    EVENTS.clear();
    return events;
  }

  @MpiTest(ranks = 1)
  void randomGraphsArriveAsByJavaSerialization() throws Exception {
    int plain = 0;
    int refused = 0;
    for (int seed = 0; seed < GRAPHS; seed++) {
      Object[] sent = new ObjectGraphs(new Random(seed), seed % 2 == 0).message();
      String what = "seed " + seed;
      takeEvents();
      byte[] stream;
      try {
        stream = serialize(sent);
      } catch (NotSerializableException e) {
        assertEquals(
            e.toString(), assertRefused("serialize", () -> pack(sent)).getCause().toString(), what);
        refused++;
        continue;
      }
      Object[] expected = deserialize(stream, sent.length, null);
      List<String> events = takeEvents();
      byte[] packed = pack(sent);
      Object[] got = unpack(packed, sent.length);
      assertEquals(events, takeEvents(), what);
      assertArrayEquals(stream, streamOf(packed), what);
      assertArrayEquals(serialize(expected), serialize(got), what);
      plain += packed[IS_PLAIN];
    }
    assertTrue(plain > GRAPHS / 2 && plain < GRAPHS * 9 / 10, plain + " were plain");
    assertTrue(refused > 0);
  }

  @MpiTest(ranks = 1)
  void aDamagedStreamIsReadOrRefusedAsByJavaSerialization() throws IOException {
    int read = 0;
    for (int seed = 0; seed < GRAPHS; seed++) {
      Random random = new Random(seed);
      Object[] sent = new ObjectGraphs(random, true).message();
      byte[] packed = pack(sent);
      int at = HEADER + random.nextInt(packed.length - HEADER);
      packed[at] = (byte) (random.nextBoolean() ? random.nextInt() : packed[at] + 1);
      String what = "seed " + seed;
      Object[] expected;
      try {
        expected = deserialize(streamOf(packed), sent.length, "maxarray=1000000");
      } catch (Exception | LinkageError | StackOverflowError e) {
        assertThrows(MPIException.class, () -> unpack(packed, sent.length), what);
        continue;
      }
      Object[] got = unpack(packed, sent.length);
      if (!hasOddKeys(expected)) {
        assertArrayEquals(serialize(expected), serialize(got), what);
        read++;
      }
    }
    assertTrue(read > GRAPHS / 10, read + " were read");
  }

  /** Damage can make a key of an array, whose hash gives each copy of the map another order. */
  private static boolean hasOddKeys(Object[] objects) throws IOException {
    List<Object> keys = new ArrayList<>();
    new ObjectOutputStream(OutputStream.nullOutputStream()) {
      {
        enableReplaceObject(true);
      }

      @Override
      protected Object replaceObject(Object object) {
        if (object instanceof Map<?, ?> map) {
          keys.addAll(map.keySet());
        }
        return object;
      }
    }.writeObject(objects);
    keys.removeIf(key -> key instanceof Comparable || key instanceof ObjectGraphs.Node);
    return !keys.isEmpty();
  }

  @MpiTest(ranks = 1)
  void aDamagedLengthIsRefusedBeforeItsArrayIsMade() {
    for (Object before : List.of("plain", new LinkedList<>())) {
      byte[] packed = pack(before, new long[1]);
      ByteBuffer.wrap(packed).putInt(packed.length - Long.BYTES - Integer.BYTES, 100_000_000);
      assertRefused("100000000 elements is longer than the message", () -> unpack(packed, 2));
    }
  }

  @MpiTest(ranks = 1)
  void manyEqualBoxesStayApartAndLongChainsStayWhole() throws Exception {
    List<Object> boxes = new ArrayList<>();
    Object[] chain = {};
    for (int i = 0; i < 50_000; i++) {
      boxes.add(i % 3 == 2 ? boxes.get(i / 2) : (Object) (double) (i % 2));
      chain = i < 250 ? new Object[] {chain} : chain;
    }
    for (Object[] sent : new Object[][] {{boxes}, {chain}}) {
      assertArrayEquals(serialize(sent), serialize(unpack(pack(sent), 1)));
    }
  }

  @MpiTest(ranks = 1)
  void theReceiversVersionOfAClassDecides() {
    Longer longer = (Longer) readAs("Longer");
    assertEquals(List.of(0, 4), List.of(longer.added, longer.kept));
    assertEquals("resolved 4", readAs("Hooked"));
    assertRefused("serialVersionUID", () -> readAs("Second"));
    assertRefused("ClassNotFoundException", () -> readAs("Absent"));
  }

  /** Sends a {@link Before} to a receiver that has another class under its name. */
  private static Object readAs(String name) {
    String packed = new String(pack(new Before()), StandardCharsets.ISO_8859_1);
    return unpack(packed.replace("Before", name).getBytes(StandardCharsets.ISO_8859_1), 1)[0];
  }

  @MpiTest(ranks = 1)
  void eachReceiveAsksItsOwnClassLoader() throws IOException {
    URL[] classes = {getClass().getProtectionDomain().getCodeSource().getLocation()};
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    byte[] packed = pack(new Before());
    try (URLClassLoader one = new URLClassLoader(classes, null);
        URLClassLoader other = new URLClassLoader(classes, null)) {
      for (ClassLoader loader : List.of(one, one, other, Before.class.getClassLoader(), one)) {
        thread.setContextClassLoader(loader);
        assertSame(loader, unpack(packed, 1)[0].getClass().getClassLoader());
      }
    } finally {
      thread.setContextClassLoader(own);
    }
  }

  @Test
  void aFilterThatIsSetLateRefusesWhatItWouldInJavaSerialization() {
    for (String way : List.of("filter", "factory")) {
      assertEquals(
          List.of("done"), Job.of(Filtered.class, way).run().assertSuccess().sortedLines());
    }
  }

  static final class Filtered {
    public static void main(String[] args) throws Exception {
      MPI.Init(args);
      ObjectInputFilter filter =
          ObjectInputFilter.Config.createFilter("maxdepth=4;maxarray=30;maxrefs=60;!*.TimeUnit");
      assertEquals(4, ((Before) unpack(pack(new Before()), 1)[0]).kept);
      if (args[0].equals("filter")) {
        ObjectInputFilter.Config.setSerialFilter(filter);
      } else {
        ObjectInputFilter.Config.setSerialFilterFactory((current, asked) -> filter);
      }
      int refused = 0;
      for (int seed = 0; seed < 100; seed++) {
        Object[] sent = new ObjectGraphs(new Random(seed), true).message();
        byte[] packed = pack(sent);
        try {
          Object[] expected = deserialize(serialize(sent), sent.length, null);
          assertArrayEquals(serialize(expected), serialize(unpack(packed, sent.length)));
        } catch (InvalidClassException e) {
          assertRefused("REJECTED", () -> unpack(packed, sent.length));
          refused++;
        }
      }
      assertTrue(refused > 10 && refused < 90, refused + " were refused");
      MPI.Finalize();
      System.out.println("done");
    }
  }
}
