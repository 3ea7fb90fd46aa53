package mpi4j.internal.objects;

import java.util.Arrays;

/**
 * Numbers the objects of a stream in the order of writing, and finds them again by identity.
 *
 * <p>An object's first identity hash costs more than writing it. So a box or a short string is
 * placed by its value, and by identity only if the first few places are taken, as by its equals.
 */
final class WrittenObjects {
  static final int NEW = -1;

  private static final int PLACES_BY_VALUE = 4;
  private static final int PLACES_PER_OBJECT = 2;
  private static final int GOLDEN_RATIO = 0x9e3779b9;
  private static final int MOST = 1 << 27;

  private Object[] objects = new Object[8];

  /** An object's number plus one, or zero. */
  private int[] places = new int[PLACES_PER_OBJECT * objects.length];

  private int count;

  /** Returns an object's number, or gives it the next one and returns {@link #NEW}. */
  int findOrAdd(Object object) {
    expect(1);
    int place = placeOf(object);
    int number = places[place] - 1;
    if (number == NEW) {
      objects[count] = object;
      places[place] = ++count;
    }
    return number;
  }

  /** Returns an object's number, or {@link #NEW}. */
  int find(Object object) {
    return places[placeOf(object)] - 1;
  }

  /** Gives an object the next number, also if it has one, and returns that. */
  int add(Object object) {
    expect(1);
    objects[count] = object;
    places[placeOf(object)] = ++count;
    return count - 1;
  }

  /** Makes room for so many more in one step. */
  void expect(int more) {
    if (more > objects.length - count) {
      grow((long) count + more);
    }
  }

  private void grow(long least) {
    NotPlain.unless(least <= MOST);
    objects = Arrays.copyOf(objects, 2 * Integer.highestOneBit((int) least));
    places = new int[PLACES_PER_OBJECT * objects.length];
    for (int i = 0; i < count; i++) {
      places[placeOf(objects[i])] = i + 1;
    }
  }

  /** Returns the place that has the object, or else the free one for it. */
  private int placeOf(Object object) {
    int place = start(hash(object));
    for (int tried = 1; places[place] != 0 && objects[places[place] - 1] != object; tried++) {
      place =
          tried == PLACES_BY_VALUE
              ? start(~System.identityHashCode(object))
              : place + 1 & places.length - 1;
    }
    return place;
  }

  private int start(int hash) {
    return hash * GOLDEN_RATIO >>> Integer.numberOfLeadingZeros(places.length - 1);
  }

  private static int hash(Object object) {
    if (object instanceof Double number) {
      return number.hashCode();
    } else if (object instanceof Integer number) {
      return number.hashCode();
    } else if (object instanceof Long number) {
      return number.hashCode();
    }
    return object instanceof String text && text.length() <= Long.SIZE
        ? text.hashCode()
        : System.identityHashCode(object);
  }
}
