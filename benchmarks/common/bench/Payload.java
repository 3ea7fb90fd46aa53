package bench;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What the rows of objects send. Each has one int, its key, that stands for the data of a small
 * message, so that its arrival can be checked against C's.
 */
enum Payload {
  SMALL("object", "A small object"),
  STRING("object-string", "A string"),
  ARRAY("object-array", "An array of 10,000 small objects"),
  LIST("object-list", "An ArrayList of 10,000 doubles"),
  MAP("object-map", "A HashMap of 10,000 strings to ints");

  private static final int MANY = 10_000;
  private static final int BITS_OF_A_VALUE = 4;
  private static final String TEXT = "a string with the key ";

  final String loop;
  final String title;

  private static final class Particle implements Serializable {
    private static final long serialVersionUID = 1L;

    private final int id;
    private final double x;
    private final double y;
    private final double z;

    Particle(int id) {
      this.id = id;
      x = id;
      y = 2.0 * id;
      z = 3.0 * id;
    }
  }

  Payload(String loop, String title) {
    this.loop = loop;
    this.title = title;
  }

  /** Returns the one that a loop sends, or null. */
  static Payload of(String loop) {
    return Arrays.stream(values()).filter(one -> one.loop.equals(loop)).findAny().orElse(null);
  }

  /** Returns the object that stands for the first doubles of a buffer. */
  Object make(Data data, int count) {
    int key = 0;
    for (int i = 0; i < count; i++) {
      key |= (int) ((double[]) data.buffer)[i] << BITS_OF_A_VALUE * i;
    }
    return make(key);
  }

  private Object make(int key) {
    return switch (this) {
      case SMALL -> new Particle(key);
      case STRING -> TEXT + key;
      case ARRAY -> {
        Particle[] particles = new Particle[MANY];
        Arrays.setAll(particles, i -> new Particle(key + i));
        yield particles;
      }
      case LIST -> {
        List<Double> list = new ArrayList<>();
        for (int i = 0; i < MANY; i++) {
          list.add(key + i / 7.0);
        }
        yield list;
      }
      case MAP -> {
        Map<String, Integer> map = new HashMap<>();
        for (int i = 0; i < MANY; i++) {
          map.put("key" + i, key + i);
        }
        yield map;
      }
    };
  }

  /** Stores the doubles that an object stands for, unless none has arrived. */
  void store(Object arrived, Data data, int count) {
    for (int i = 0; arrived != null && i < count; i++) {
      ((double[]) data.buffer)[i] =
          key(arrived) >> BITS_OF_A_VALUE * i & (1 << BITS_OF_A_VALUE) - 1;
    }
  }

  private int key(Object object) {
    return switch (this) {
      case SMALL -> ((Particle) object).id;
      case STRING -> Integer.parseInt(((String) object).substring(TEXT.length()));
      case ARRAY -> ((Particle[]) object)[0].id;
      case LIST -> ((Double) ((List<?>) object).get(0)).intValue();
      case MAP -> (Integer) ((Map<?, ?>) object).get("key0");
    };
  }
}
