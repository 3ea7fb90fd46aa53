package mpi4j.internal.objects;

import static java.io.ObjectStreamConstants.SC_ENUM;
import static java.io.ObjectStreamConstants.SC_SERIALIZABLE;
import static java.io.ObjectStreamConstants.SC_WRITE_METHOD;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A class whose serialized form is known without running any of its code: an array, an enum, a
 * boxed primitive, {@code ArrayList}, {@code HashMap}, or a class or record that leaves its
 * serialization to the default.
 */
final class PlainClass {
  enum Kind {
    BOOLEAN,
    BYTE,
    CHAR,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    ARRAY,
    ENUM,
    ARRAY_LIST,
    HASH_MAP,
    RECORD,
    ORDINARY
  }

  /**
   * A field as the class's descriptor in a stream has it.
   *
   * @param bytes its type code and its name
   * @param signature its type, or null if that is primitive
   */
  record Declaration(byte[] bytes, String signature) {}

  /**
   * A field whose value is in the stream.
   *
   * @param field the field, which is accessible
   * @param code its type code
   * @param place its index among a record's components, or else among the serialized fields
   */
  record Slot(Field field, char code, int place) {}

  private static final Map<Class<?>, Kind> BUILT_IN =
      Map.of(
          Boolean.class, Kind.BOOLEAN,
          Byte.class, Kind.BYTE,
          Character.class, Kind.CHAR,
          Short.class, Kind.SHORT,
          Integer.class, Kind.INT,
          Long.class, Kind.LONG,
          Float.class, Kind.FLOAT,
          Double.class, Kind.DOUBLE,
          ArrayList.class, Kind.ARRAY_LIST,
          HashMap.class, Kind.HASH_MAP);

  private static final Set<String> HOOKS =
      Set.of(
          "writeObject",
          "readObject",
          "readObjectNoData",
          "writeReplace",
          "readResolve",
          "serialPersistentFields");

  /** Later JDKs warn when reflection sets a final field. */
  private static final boolean MAY_SET_FINAL_FIELDS = Runtime.version().feature() <= 25;

  private static final ClassValue<PlainClass> KNOWN =
      new ClassValue<>() {
        @Override
        protected PlainClass computeValue(Class<?> type) {
          try {
            // A constant with a body has a class of its own, which a stream does not name.
            Class<?> parent = type.getSuperclass();
            return parent != null && parent.isEnum() ? get(parent) : new PlainClass(type);
          } catch (NotPlain | ReflectiveOperationException | IOException | NoClassDefFoundError e) {
            return null;
          }
        }
      };

  final Class<?> type;
  final Kind kind;

  /** The superclass, if it is serializable. */
  final PlainClass parent;

  /** The descriptor from the class's name to the number of its fields. */
  final byte[] head;

  final Declaration[] declarations;

  /** The fields of a record or an ordinary class, in the stream's order: superclasses first. */
  final Slot[] slots;

  /** A record's canonical constructor, or the one that deserialization uses. It may be null. */
  final Constructor<?> constructor;

  private PlainClass(Class<?> type) throws ReflectiveOperationException, IOException {
    this.type = type;
    kind = kindOf(type);
    Class<?> above = type.getSuperclass();
    parent = Serializable.class.isAssignableFrom(above) ? of(above) : null;
    ObjectStreamClass description = ObjectStreamClass.lookup(type);
    ObjectStreamField[] fields = description.getFields();

    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeUTF(description.getName());
    out.writeLong(description.getSerialVersionUID());
    boolean isCollection = kind == Kind.ARRAY_LIST || kind == Kind.HASH_MAP;
    out.write(SC_SERIALIZABLE | (kind == Kind.ENUM ? SC_ENUM : isCollection ? SC_WRITE_METHOD : 0));
    out.writeShort(fields.length);
    head = bytes.toByteArray();
    declarations = new Declaration[fields.length];
    for (int i = 0; i < fields.length; i++) {
      bytes.reset();
      out.write(fields[i].getTypeCode());
      out.writeUTF(fields[i].getName());
      declarations[i] = new Declaration(bytes.toByteArray(), fields[i].getTypeString());
    }

    slots = kind == Kind.RECORD || kind == Kind.ORDINARY ? slotsOf(fields) : null;
    constructor =
        kind == Kind.RECORD
            ? canonicalConstructor(type)
            : kind == Kind.ORDINARY ? PrivateFields.constructor(description) : null;
  }

  /** Throws {@link NotPlain} for any other class. */
  static PlainClass of(Class<?> type) {
    PlainClass known = KNOWN.get(type);
    NotPlain.unless(known != null);
    return known;
  }

  private static Kind kindOf(Class<?> type) {
    Kind builtIn = BUILT_IN.get(type);
    if (builtIn != null) {
      NotPlain.unless(builtIn != Kind.HASH_MAP || PrivateFields.showsHashMaps());
      return builtIn;
    } else if (type.isArray()) {
      return Kind.ARRAY;
    } else if (Enum.class.isAssignableFrom(type)) {
      return Kind.ENUM;
    }
    NotPlain.unless(
        Serializable.class.isAssignableFrom(type)
            && !Externalizable.class.isAssignableFrom(type)
            && !type.isInterface()
            && !type.isHidden()
            && !Proxy.isProxyClass(type));
    for (Class<?> level = type; level != Object.class; level = level.getSuperclass()) {
      ensureNoHooks(level.getDeclaredMethods());
      ensureNoHooks(level.getDeclaredFields());
    }
    return type.isRecord() ? Kind.RECORD : Kind.ORDINARY;
  }

  private static void ensureNoHooks(Member[] members) {
    for (Member member : members) {
      NotPlain.unless(!HOOKS.contains(member.getName()));
    }
  }

  private Slot[] slotsOf(ObjectStreamField[] fields) throws NoSuchFieldException {
    List<String> components = new ArrayList<>();
    if (kind == Kind.RECORD) {
      for (RecordComponent component : type.getRecordComponents()) {
        components.add(component.getName());
      }
    }
    List<Slot> all = new ArrayList<>(parent == null ? List.of() : Arrays.asList(parent.slots));
    for (ObjectStreamField described : fields) {
      Field field = type.getDeclaredField(described.getName());
      NotPlain.unless(field.getType() == described.getType() && field.trySetAccessible());
      NotPlain.unless(
          MAY_SET_FINAL_FIELDS || kind == Kind.RECORD || !Modifier.isFinal(field.getModifiers()));
      int place = kind == Kind.RECORD ? components.indexOf(field.getName()) : all.size();
      all.add(new Slot(field, described.getTypeCode(), place));
    }
    return all.toArray(new Slot[0]);
  }

  private static Constructor<?> canonicalConstructor(Class<?> type) throws NoSuchMethodException {
    RecordComponent[] components = type.getRecordComponents();
    Class<?>[] types = new Class<?>[components.length];
    for (int i = 0; i < types.length; i++) {
      types[i] = components[i].getType();
    }
    Constructor<?> canonical = type.getDeclaredConstructor(types);
    NotPlain.unless(canonical.trySetAccessible());
    return canonical;
  }
}
