package mpi4j.internal.records;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import mpi4j.internal.Datatype;

/**
 * Where the components of a plain record lie: as C lays out the struct with the same members on a
 * 64-bit Linux. An enum is an {@code int} with its ordinal, and a boolean a byte with 0 or 1.
 */
public final class RecordLayout {
  /**
   * A component at its offset.
   *
   * @param nested its layout if it is a record, and else null
   */
  public record Member(String name, Class<?> type, int offset, int size, RecordLayout nested) {
    /** Returns the predefined datatype of a member that is no record. */
    public Datatype datatype() {
      return Datatype.ofPrimitive(type.isEnum() ? int.class : type);
    }
  }

  /** Says why a class is no plain record. */
  private static final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;

    Refusal(String reason) {
      super(reason, null, false, false);
    }
  }

  /** A class's layout, or the reason why it has none. */
  private static final ClassValue<Object> KNOWN =
      new ClassValue<>() {
        @Override
        protected Object computeValue(Class<?> type) {
          try {
            return new RecordLayout(type, List.of());
          } catch (Refusal e) {
            return type.getName() + " is not a plain record: " + e.getMessage();
          }
        }
      };

  private final Class<?> type;
  private final List<Member> members = new ArrayList<>();
  private final int size;
  private final int alignment;
  private final String description;
  private RecordCodec codec;

  private RecordLayout(Class<?> type, List<Class<?>> enclosing) throws Refusal {
    if (!type.isRecord()) {
      throw new Refusal("it is no record");
    }
    this.type = type;
    List<Class<?>> path = new ArrayList<>(enclosing);
    path.add(type);
    StringJoiner words = new StringJoiner(", ", type.getSimpleName() + "(", ")");
    int end = 0;
    int widest = 1;
    for (RecordComponent component : type.getRecordComponents()) {
      Class<?> part = component.getType();
      RecordLayout nested = nestedLayout(component, path);
      int bytes =
          nested != null ? nested.size : part.isEnum() ? Integer.BYTES : Datatype.sizeOf(part);
      int unit = nested != null ? nested.alignment : bytes;
      int offset = aligned(end, unit);
      members.add(new Member(component.getName(), part, offset, bytes, nested));
      words.add((nested != null ? nested.description : describe(part)) + " " + component.getName());
      end = Math.addExact(offset, bytes);
      widest = Math.max(widest, unit);
    }
    alignment = widest;
    size = aligned(end, widest);
    description = words.toString();
  }

  /** Returns the layout of a class, or null unless that is a plain record. */
  public static RecordLayout of(Class<?> type) {
    return KNOWN.get(type) instanceof RecordLayout layout ? layout : null;
  }

  /** Returns why a class that has no layout is not a plain record. */
  public static String refusal(Class<?> type) {
    return (String) KNOWN.get(type);
  }

  /** Returns the record class. */
  public Class<?> type() {
    return type;
  }

  /** Returns the members, in the order of the components. */
  public List<Member> members() {
    return members;
  }

  /** Returns C's {@code sizeof}, which includes the padding behind the last member. */
  public int size() {
    return size;
  }

  /** Returns all that decides what the bytes mean, as in {@code Dot(int x, Ink{RED} ink)}. */
  public String description() {
    return description;
  }

  /** Returns what copies such records to and from memory. */
  public RecordCodec codec() {
    // Threads that race make one each, and all its fields are final.
    RecordCodec known = codec;
    if (known == null) {
      known = new RecordCodec(this);
      codec = known;
    }
    return known;
  }

  /** Returns null for a primitive or an enum. */
  private static RecordLayout nestedLayout(RecordComponent component, List<Class<?>> path)
      throws Refusal {
    Class<?> part = component.getType();
    if (part.isPrimitive() || part.isEnum()) {
      return null;
    } else if (part.isRecord() && !path.contains(part)) {
      return new RecordLayout(part, path);
    }
    throw new Refusal(
        "component "
            + component.getName()
            + " of "
            + component.getDeclaringRecord().getSimpleName()
            + " is a "
            + part.getSimpleName()
            + (part.isRecord()
                ? ", which would contain itself"
                : ", and not a primitive, an enum or a plain record"));
  }

  private static String describe(Class<?> part) {
    if (!part.isEnum()) {
      return part.getName();
    }
    StringJoiner constants = new StringJoiner(", ", part.getSimpleName() + "{", "}");
    for (Object constant : part.getEnumConstants()) {
      constants.add(((Enum<?>) constant).name());
    }
    return constants.toString();
  }

  private static int aligned(int offset, int unit) {
    return Math.addExact(offset, unit - 1) & -unit;
  }
}
