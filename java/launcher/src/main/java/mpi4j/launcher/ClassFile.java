package mpi4j.launcher;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * What a class refers to, from its constant pool (The Java Virtual Machine Specification, 4.4).
 *
 * @param classes names such as {@code mpi/Comm}
 * @param members fields and methods, such as {@code mpi/Comm.Rank}
 */
record ClassFile(List<String> classes, List<String> members) {
  private static final int MAGIC = 0xCAFEBABE;
  private static final int UTF8 = 1;
  private static final int LONG = 5;
  private static final int DOUBLE = 6;
  private static final int CLASS = 7;
  private static final int STRING = 8;
  private static final int FIELD = 9;
  private static final int METHOD = 10;
  private static final int METHOD_HANDLE = 15;
  private static final int METHOD_TYPE = 16;
  private static final int MODULE = 19;
  private static final int PACKAGE = 20;

  static ClassFile read(String name, InputStream bytes) throws IOException {
    DataInputStream in = new DataInputStream(new BufferedInputStream(bytes));
    if (in.readInt() != MAGIC) {
      throw new IOException(name + " is not a class file");
    }
    in.skipNBytes(4);
    int size = in.readUnsignedShort();
    int[] tags = new int[size];
    int[] first = new int[size];
    int[] second = new int[size];
    String[] texts = new String[size];
    for (int i = 1; i < size; i++) {
      tags[i] = in.readUnsignedByte();
      switch (tags[i]) {
        case UTF8 -> texts[i] = in.readUTF();
        case CLASS, STRING, METHOD_TYPE, MODULE, PACKAGE -> first[i] = in.readUnsignedShort();
        case METHOD_HANDLE -> in.skipNBytes(3);
        case LONG, DOUBLE -> {
          in.skipNBytes(8);
          i++; // These take two places.
        }
        default -> {
          first[i] = in.readUnsignedShort();
          second[i] = in.readUnsignedShort();
        }
      }
    }
    ClassFile file = new ClassFile(new ArrayList<>(), new ArrayList<>());
    for (int i = 1; i < size; i++) {
      if (tags[i] == CLASS) {
        file.classes.add(texts[first[i]]);
      } else if (tags[i] == FIELD || tags[i] == METHOD) {
        file.members.add(texts[first[first[i]]] + "." + texts[first[second[i]]]);
      }
    }
    return file;
  }
}
