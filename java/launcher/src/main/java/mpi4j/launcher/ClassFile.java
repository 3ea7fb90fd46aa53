package mpi4j.launcher;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import mpi4j.launcher.asm.ClassReader;
import mpi4j.launcher.asm.Opcodes;

/**
 * What a class refers to, from its constant pool (The Java Virtual Machine Specification, 4.4).
 *
 * @param classes names such as {@code mpi/Comm}
 * @param members fields and methods, such as {@code mpi/Comm.Rank}
 */
record ClassFile(List<String> classes, List<String> members) {
  private static final int MAGIC = 0xCAFEBABE;
  private static final int VERSION_OFFSET = 4;
  private static final int CLASS = 7;
  private static final int FIELD = 9;
  private static final int METHOD = 10;

  static ClassFile read(String name, byte[] bytes) throws IOException {
    try {
      // ASM refuses a Java that is newer than itself, but the pool's format is that of Java 11.
      if (ByteBuffer.wrap(bytes).putInt(VERSION_OFFSET, Opcodes.V11).getInt(0) != MAGIC) {
        throw new IOException(name + " is not a class file");
      }
      return read(new ClassReader(bytes));
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new IOException(name + " is a damaged class file", e);
    }
  }

  private static ClassFile read(ClassReader reader) {
    ClassFile file = new ClassFile(new ArrayList<>(), new ArrayList<>());
    char[] buffer = new char[reader.getMaxStringLength()];
    for (int i = 1; i < reader.getItemCount(); i++) {
      int entry = reader.getItem(i); // Zero for the second half of a long or a double.
      int tag = entry == 0 ? 0 : reader.readByte(entry - 1);
      if (tag == CLASS) {
        file.classes.add(reader.readUTF8(entry, buffer));
      } else if (tag == FIELD || tag == METHOD) {
        int nameAndType = reader.getItem(reader.readUnsignedShort(entry + 2));
        String owner = reader.readClass(entry, buffer);
        file.members.add(owner + "." + reader.readUTF8(nameAndType, buffer));
      }
    }
    return file;
  }
}
