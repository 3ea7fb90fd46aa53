package mpi4j.compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Makes class files without code from listings. A compiler takes them for the real classes. */
final class Stubs {
  private Stubs() {}

  static void write(List<Listing> listings, Path folder) throws IOException {
    for (Listing listing : listings) {
      ClassWriter stub = start(listing.type());
      listings.forEach(other -> declareIfNested(stub, other.type()));
      for (Entry member : listing.members()) {
        if (member.key().contains("(")) {
          addMethod(stub, member);
        } else {
          addField(stub, member);
        }
      }
      Path file = folder.resolve(listing.type().key() + ".class");
      Files.createDirectories(file.getParent());
      Files.write(file, stub.toByteArray());
    }
  }

  private static ClassWriter start(Entry type) {
    ClassWriter stub = new ClassWriter(0);
    stub.visit(
        Opcodes.V17,
        type.access() & ~Opcodes.ACC_STATIC,
        type.key(),
        type.get("signature").orElse(null),
        type.get("extends").orElseThrow(),
        type.all("implements").toArray(String[]::new));
    for (String policy : type.all("retention")) {
      AnnotationVisitor retention = stub.visitAnnotation(Listing.RETENTION, true);
      retention.visitEnum("value", "Ljava/lang/annotation/RetentionPolicy;", policy);
      retention.visitEnd();
    }
    return stub;
  }

  private static void declareIfNested(ClassWriter stub, Entry type) {
    String[] names = type.key().split("\\$");
    if (names.length == 2) {
      stub.visitInnerClass(type.key(), names[0], names[1], type.access());
    }
  }

  private static void addField(ClassWriter stub, Entry field) {
    String[] parts = field.key().split(":");
    Object value = field.get("value").map(Stubs::constant).orElse(null);
    stub.visitField(field.access(), parts[0], parts[1], field.get("signature").orElse(null), value);
  }

  private static void addMethod(ClassWriter stub, Entry method) {
    String[] parts = method.key().split("(?=\\()");
    String signature = method.get("signature").orElse(null);
    String[] thrown = method.all("throws").toArray(String[]::new);
    MethodVisitor visitor =
        stub.visitMethod(method.access(), parts[0], parts[1], signature, thrown);
    for (String text : method.all("default")) {
      AnnotationVisitor value = visitor.visitAnnotationDefault();
      value.visit(null, constant(text));
      value.visitEnd();
    }
  }

  /** The listed constants are all ints, or arrays of one int. */
  private static Object constant(String text) {
    return text.startsWith("[")
        ? new int[] {Integer.parseInt(text.substring(1, text.length() - 1))}
        : Integer.valueOf(text);
  }
}
