package mpi4j.mpijava;

import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/** Random graphs of objects, with shared references and cycles. */
@SuppressWarnings("serial") // Some fields hold what cannot be serialized, on purpose.
final class ObjectGraphs {
  /** What the code of these classes has seen, in order. */
  static final List<String> EVENTS = new ArrayList<>();

  enum Suit {
    PLAIN,
    WITH_BODY {}
  }

  /** It is not serializable, so its constructor runs at the receiver. */
  static class Foundation {
    int made = 5;

    Foundation() {
      EVENTS.add("foundation");
    }
  }

  static class Node extends Foundation implements Serializable {
    int id;
    Object left;
    transient int cached = 9;

    @Override
    public int hashCode() {
      EVENTS.add("hash " + id + " " + made + " " + cached + " " + (left == null));
      return id;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Node node && node.id == id;
    }
  }

  static final class Wide extends Node {
    private final boolean truth;
    private final byte tiny;
    private final char letter;
    private final short small;
    private final long id;
    private final float single;
    private final double real;
    private final String text;
    Object right;

    Wide(long bits, String text) {
      truth = bits < 0;
      tiny = (byte) bits;
      letter = (char) (bits >> 8);
      small = (short) (bits >> 24);
      id = bits;
      single = Float.intBitsToFloat((int) bits);
      real = Double.longBitsToDouble(bits);
      this.text = text;
    }
  }

  record Pair(Object second, long weight, Object first, char mark) implements Serializable {
    Pair {
      EVENTS.add("pair " + weight + mark + (second == null) + (first == null));
    }
  }

  static final class Hooked extends Node {
    private void writeObject(ObjectOutputStream out) throws IOException {
      EVENTS.add("writeObject " + id);
      out.defaultWriteObject();
      out.writeInt(cached);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      cached = in.readInt();
      EVENTS.add("readObject " + id);
    }
  }

  static class Resolving implements Serializable {
    Object readResolve() {
      return Suit.PLAIN;
    }
  }

  static final class InheritsResolving extends Resolving {}

  record Replaced(int number) implements Serializable {
    private Object writeReplace() {
      return "replaced " + number;
    }
  }

  public static final class External implements Externalizable {
    private int number;

    public External() {}

    @Override
    public void writeExternal(ObjectOutput out) throws IOException {
      out.writeInt(number + 1);
    }

    @Override
    public void readExternal(ObjectInput in) throws IOException {
      number = in.readInt();
    }
  }

  static final class OwnList extends ArrayList<Object> {
    int extra = 3;
  }

  static final class OwnMap extends HashMap<Object, Object> {}

  private final Random random;
  private final boolean isPlain;
  private final List<Object> made = new ArrayList<>();

  /** A plain graph has no class that takes its serialization into its own hands. */
  ObjectGraphs(Random random, boolean isPlain) {
    this.random = random;
    this.isPlain = isPlain;
  }

  /** Returns a message's objects. The first is a string, so that they are never just rows. */
  Object[] message() {
    Object[] objects = new Object[2 + random.nextInt(3)];
    Arrays.setAll(objects, i -> i == 0 ? keep(text()) : any(4));
    return objects;
  }

  private Object any(int depth) {
    if (!made.isEmpty() && random.nextInt(7) == 0) {
      return made.get(random.nextInt(made.size()));
    } else if (!isPlain && random.nextInt(12) == 0) {
      return special(depth - 1);
    }
    return depth <= 0 || random.nextInt(3) == 0 ? keep(leaf()) : branch(depth - 1);
  }

  private Object branch(int depth) {
    return switch (random.nextInt(6)) {
      case 0 -> fill(new Node(), depth);
      case 1 -> {
        Wide wide = fill(new Wide(bits(), text()), depth);
        wide.right = any(depth);
        yield wide;
      }
      case 2 -> keep(new Pair(any(depth), bits(), any(depth), 'm'));
      case 3 -> fill(new ArrayList<>(), depth);
      case 4 -> fill(random.nextBoolean() ? new HashMap<>() : new HashMap<>(200), depth);
      default -> {
        Object[] array = keep(new Object[random.nextInt(4)]);
        Arrays.setAll(array, i -> any(depth));
        yield array;
      }
    };
  }

  private Object special(int depth) {
    return switch (random.nextInt(14)) {
      case 0 -> fill(new Hooked(), depth);
      case 1 -> keep(new Resolving());
      case 2 -> keep(new InheritsResolving());
      case 3 -> keep(new Replaced(random.nextInt(9)));
      case 4 -> keep(new External());
      case 5 -> fill(new OwnList(), depth);
      case 6 -> fill(new OwnMap(), depth);
      case 7 -> fill(new LinkedList<>(), depth);
      case 8 -> fill(new LinkedHashMap<>(), depth);
      case 9 -> fill(new HashMap<>(2, 3f), depth);
      case 10 -> keep(BigInteger.valueOf(bits()));
      case 11 -> List.of(Node.class, int[].class, Collections.nCopies(1 << 24, "copy"));
      case 12 -> new Class<?>[] {String.class};
      default -> random.nextBoolean() ? new Object() : new Foundation();
    };
  }

  private Object leaf() {
    long bits = bits();
    int length = random.nextInt(4);
    return switch (random.nextInt(22)) {
      case 0 -> null;
      case 1 -> bits < 0;
      case 2 -> (byte) bits;
      case 3 -> (char) bits;
      case 4 -> (short) bits;
      case 5 -> (int) bits;
      case 6 -> bits;
      case 7 -> Float.intBitsToFloat((int) bits);
      case 8 -> Double.longBitsToDouble(bits);
      case 9 -> Suit.values()[length % 2];
      case 10 -> TimeUnit.values()[length];
      case 11 -> Arrays.copyOf(new boolean[] {true, false}, length);
      case 12 -> Arrays.copyOf(new byte[] {(byte) bits}, length);
      case 13 -> Arrays.copyOf(new char[] {(char) bits}, length);
      case 14 -> Arrays.copyOf(new short[] {(short) bits}, length);
      case 15 -> new int[][] {{(int) bits}, null, new int[length]};
      case 16 -> Arrays.copyOf(new long[] {bits}, length);
      case 17 -> Arrays.copyOf(new float[] {1, Float.intBitsToFloat((int) bits)}, length);
      case 18 -> Arrays.copyOf(new double[] {1, Double.longBitsToDouble(bits)}, length);
      case 19 -> new String[] {text(), null};
      default -> text();
    };
  }

  /** Small numbers repeat, and as reals the negative ones are NaNs with unusual bits. */
  private long bits() {
    return random.nextBoolean() ? random.nextLong() : random.nextInt(5) - 2;
  }

  private String text() {
    // A stream has the first two also as the type of a field and as the name of a constant.
    return switch (random.nextInt(8)) {
      case 0 -> "Ljava/lang/Object;";
      case 1 -> Suit.PLAIN.name();
      case 2 -> "\0\u007f\u0080\u07ff\u0800\ud800" + (char) bits();
      case 3 -> "x".repeat(random.nextInt(200) == 0 ? 65_534 + random.nextInt(3) : 17);
      default -> "k" + random.nextInt(40);
    };
  }

  private <N extends Node> N fill(N node, int depth) {
    keep(node).id = random.nextInt(100);
    node.made = 6;
    node.left = any(depth);
    return node;
  }

  private Object fill(List<Object> list, int depth) {
    if (random.nextInt(8) == 0) {
      keep(list);
    }
    boolean hasNumbers = random.nextInt(4) == 0;
    for (int left = random.nextInt(hasNumbers ? 40 : 5); left > 0; left--) {
      list.add(hasNumbers && left % 9 > 0 ? keep((double) random.nextInt(3)) : any(depth));
    }
    return keep(list);
  }

  /** Some sizes just fill a table. Keys may be objects that the map itself is inside of. */
  private Object fill(Map<Object, Object> map, int depth) {
    keep(map);
    int size =
        random.nextInt(4) == 0 ? (12 << random.nextInt(3)) - random.nextInt(2) : random.nextInt(4);
    while (map.size() < size) {
      Object earlier = made.get(random.nextInt(made.size()));
      Object key =
          earlier instanceof Node ? earlier : random.nextBoolean() ? text() : random.nextInt(999);
      map.put(key, size < 4 ? any(depth) : random.nextInt(300));
    }
    return map;
  }

  private <T> T keep(T object) {
    made.add(object);
    return object;
  }
}
