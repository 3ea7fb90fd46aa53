package mpi4j.support;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodType;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Finds the members of an API that a suite does not use, from the suite's class files.
 *
 * <p>A reference counts for the declaration that it resolves to, so an override needs a call on its
 * own class. A method that the suite overrides counts as used, and so does a compile-time constant,
 * which leaves no trace in its users.
 */
public final class Usage {
  private static final Pattern TYPE_VARIABLE = Pattern.compile("(\\w+) extends ([\\w.$]+)");

  private record Member(String name, String descriptor) {}

  private final ClassLoader loader;

  /** Members as {@code mpi.Comm#Abort(int)}, {@code mpi.MPI#<init>()} or {@code mpi.MPI#INT}. */
  private final Set<String> used = new HashSet<>();

  private Usage(ClassLoader loader) {
    this.loader = loader;
  }

  /**
   * Returns the lines of an {@code .api} list whose members are used by no class file in the folder
   * that {@code suite} was loaded from.
   */
  public static List<String> unused(List<String> api, Class<?> suite)
      throws IOException, ClassNotFoundException, URISyntaxException {
    Usage usage = new Usage(suite.getClassLoader());
    Path folder = Path.of(suite.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
        usage.scan(read(Files.newInputStream(file)));
      }
    }
    for (String owner : api.stream().map(line -> line.split("\t")[0]).distinct().toList()) {
      read(usage.loader.getResourceAsStream(owner.replace('.', '/') + ".class")).fields.stream()
          .filter(field -> field.value != null)
          .forEach(constant -> usage.used.add(owner + "#" + constant.name));
    }
    return api.stream()
        .filter(line -> !line.matches(".*\\b(class|interface) .*"))
        .filter(line -> !usage.used.contains(listed(line)))
        .toList();
  }

  private static ClassNode read(InputStream source) throws IOException {
    try (source) {
      ClassNode file = new ClassNode();
      new ClassReader(source).accept(file, 0);
      return file;
    }
  }

  private void scan(ClassNode file) throws ClassNotFoundException {
    for (MethodNode method : file.methods) {
      for (AbstractInsnNode instruction : method.instructions) {
        if (instruction instanceof FieldInsnNode field) {
          refer(field.owner, new Member(field.name, field.desc));
        } else if (instruction instanceof MethodInsnNode call) {
          refer(call.owner, new Member(call.name, call.desc));
        } else if (instruction instanceof InvokeDynamicInsnNode dynamic) {
          for (Object argument : dynamic.bsmArgs) {
            if (argument instanceof Handle target) {
              refer(target.getOwner(), new Member(target.getName(), target.getDesc()));
            }
          }
        }
      }
      if (method.instructions.size() > 0 && !method.name.startsWith("<")) {
        for (Class<?> parent : parents(load(file.name))) {
          resolve(parent, new Member(method.name, method.desc));
        }
      }
    }
  }

  private void refer(String owner, Member member) throws ClassNotFoundException {
    if (!owner.startsWith("java/") && !owner.startsWith("[")) {
      resolve(load(owner), member);
    }
  }

  private Class<?> load(String internalName) throws ClassNotFoundException {
    return Class.forName(internalName.replace('/', '.'), false, loader);
  }

  /** Marks the nearest declaration of a member, and returns whether there is one. */
  private boolean resolve(Class<?> type, Member member) {
    boolean isField = !member.descriptor().startsWith("(");
    Class<?>[] parameters =
        isField
            ? null
            : MethodType.fromMethodDescriptorString(member.descriptor(), loader).parameterArray();
    try {
      if (isField) {
        type.getDeclaredField(member.name());
      } else if (member.name().equals("<init>")) {
        parameters = Surface.declared(type, parameters);
      } else {
        type.getDeclaredMethod(member.name(), parameters);
      }
    } catch (NoSuchFieldException | NoSuchMethodException inherited) {
      return parents(type).stream().anyMatch(parent -> resolve(parent, member));
    }
    String signature = isField ? "" : signature(Arrays.stream(parameters).map(Class::getTypeName));
    used.add(type.getName() + "#" + member.name() + signature);
    return true;
  }

  private static List<Class<?>> parents(Class<?> type) {
    List<Class<?>> parents = new ArrayList<>(List.of(type.getInterfaces()));
    if (type.getSuperclass() != null) {
      parents.add(0, type.getSuperclass());
    }
    return parents;
  }

  /** Returns the member that a line of the list declares. */
  private static String listed(String line) {
    String[] columns = line.split("\t");
    String[] parts = columns[1].split("[()]");
    String name = parts[0].substring(parts[0].lastIndexOf(' ') + 1);
    String member = columns[0] + "#" + (name.equals(columns[0]) ? "<init>" : name);
    if (!columns[1].contains("(")) {
      return member;
    }
    String parameters = parts.length > 1 ? parts[1] : "";
    for (Matcher bound = TYPE_VARIABLE.matcher(parts[0]); bound.find(); ) {
      parameters =
          parameters.replaceAll(
              "\\b" + bound.group(1) + "\\b", Matcher.quoteReplacement(bound.group(2)));
    }
    return member + signature(Arrays.stream(parameters.split(", ")).map(p -> p.split(" ")[0]));
  }

  private static String signature(Stream<String> types) {
    return types.collect(Collectors.joining(",", "(", ")"));
  }
}
