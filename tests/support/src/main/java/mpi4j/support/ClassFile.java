package mpi4j.support;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * What {@link Usage} needs of a class file (JVM specification, chapter 4).
 *
 * @param references the fields, methods and constructors that it refers to
 * @param methods the methods that it declares
 * @param constants its fields whose value the compiler copies into their users
 */
record ClassFile(List<Member> references, List<Member> methods, List<Member> constants) {
  /** A member, by the binary name of the class through which it is named. */
  record Member(String owner, String name, String descriptor) {}

  private static final int TEXT = 1;
  private static final int FIELD_REFERENCE = 9;
  private static final int INTERFACE_METHOD_REFERENCE = 11;

  /** The constant pool: each entry's tag, and its text or the one or two entries that it names. */
  private record Pool(int[] tags, String[] texts, int[] first, int[] second) {
    static Pool read(DataInputStream in) throws IOException {
      int size = in.readUnsignedShort();
      Pool pool = new Pool(new int[size], new String[size], new int[size], new int[size]);
      for (int i = 1; i < size; i++) {
        pool.tags[i] = in.readUnsignedByte();
        switch (pool.tags[i]) {
          case TEXT -> pool.texts[i] = in.readUTF();
          case 7, 8, 16, 19, 20 -> pool.first[i] = in.readUnsignedShort();
          case 15 -> in.skipNBytes(3);
          case 5, 6 -> {
            // A long or a double takes two entries.
            in.skipNBytes(Long.BYTES);
            i++;
          }
          default -> {
            pool.first[i] = in.readUnsignedShort();
            pool.second[i] = in.readUnsignedShort();
          }
        }
      }
      return pool;
    }

    String className(int entry) {
      return texts[first[entry]].replace('/', '.');
    }

    Member reference(int entry) {
      int nameAndType = second[entry];
      return new Member(
          className(first[entry]), texts[first[nameAndType]], texts[second[nameAndType]]);
    }
  }

  static ClassFile read(InputStream source) throws IOException {
    DataInputStream in = new DataInputStream(source);
    in.skipNBytes(8);
    Pool pool = Pool.read(in);
    List<Member> references = new ArrayList<>();
    for (int i = 1; i < pool.tags.length; i++) {
      if (pool.tags[i] >= FIELD_REFERENCE && pool.tags[i] <= INTERFACE_METHOD_REFERENCE) {
        references.add(pool.reference(i));
      }
    }
    in.skipNBytes(2);
    String name = pool.className(in.readUnsignedShort());
    in.skipNBytes(2);
    in.skipNBytes(2L * in.readUnsignedShort());
    List<Member> constants = membersWith("ConstantValue", in, pool, name);
    return new ClassFile(references, membersWith("Code", in, pool, name), constants);
  }

  /** Reads a table of fields or methods, and returns those that have an attribute. */
  private static List<Member> membersWith(
      String attribute, DataInputStream in, Pool pool, String owner) throws IOException {
    List<Member> members = new ArrayList<>();
    for (int left = in.readUnsignedShort(); left > 0; left--) {
      in.skipNBytes(2);
      Member member =
          new Member(owner, pool.texts[in.readUnsignedShort()], pool.texts[in.readUnsignedShort()]);
      for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
        if (pool.texts[in.readUnsignedShort()].equals(attribute)) {
          members.add(member);
        }
        in.skipNBytes(in.readInt());
      }
    }
    return members;
  }
}
