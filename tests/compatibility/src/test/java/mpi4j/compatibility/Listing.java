package mpi4j.compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InnerClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * All that a compiler learns from a class. As text, it is a line with its members indented below.
 */
record Listing(Entry type, List<Entry> members) {
  static final String RETENTION = "Ljava/lang/annotation/Retention;";

  /** Prints the listings of those class files that programs can name. */
  public static void main(String[] files) throws IOException {
    for (String file : files) {
      Listing listing = of(Files.readAllBytes(Path.of(file)));
      if (listing.type.isVisible()) {
        System.out.println(listing.type);
        listing.members.stream()
            .filter(member -> member.isVisible() && !member.is("synthetic"))
            .forEach(member -> System.out.println("  " + member));
      }
    }
  }

  static List<Listing> parse(List<String> lines) {
    List<Listing> listings = new ArrayList<>();
    for (String line : lines) {
      if (line.startsWith(" ")) {
        listings.get(listings.size() - 1).members.add(Entry.parse(line));
      } else {
        listings.add(new Listing(Entry.parse(line), new ArrayList<>()));
      }
    }
    return listings;
  }

  static Listing of(byte[] classFile) {
    ClassNode node = new ClassNode();
    new ClassReader(classFile).accept(node, ClassReader.SKIP_CODE);
    List<Entry> members = new ArrayList<>();
    node.fields.forEach(field -> members.add(entry(field)));
    node.methods.forEach(method -> members.add(entry(method)));
    return new Listing(entry(node), members);
  }

  private static Entry entry(ClassNode node) {
    int access = node.access;
    for (InnerClassNode nested : node.innerClasses) {
      access = nested.name.equals(node.name) ? nested.access : access;
    }
    List<String> details = new ArrayList<>();
    add(details, "extends", node.superName);
    node.interfaces.forEach(name -> add(details, "implements", name));
    add(details, "signature", node.signature);
    for (var note :
        Objects.requireNonNullElse(node.visibleAnnotations, List.<AnnotationNode>of())) {
      if (note.desc.equals(RETENTION)) {
        add(details, "retention", ((String[]) note.values.get(1))[1]);
      }
    }
    return Entry.of(node.name, access, details);
  }

  private static Entry entry(FieldNode field) {
    List<String> details = new ArrayList<>();
    add(details, "signature", field.signature);
    add(details, "value", field.value);
    return Entry.of(field.name + ":" + field.desc, field.access, details);
  }

  private static Entry entry(MethodNode method) {
    List<String> details = new ArrayList<>();
    add(details, "signature", method.signature);
    method.exceptions.forEach(name -> add(details, "throws", name));
    add(details, "default", method.annotationDefault);
    return Entry.of(method.name + method.desc, method.access, details);
  }

  private static void add(List<String> details, String name, Object value) {
    if (value != null) {
      details.add(name + "=" + value);
    }
  }
}
