package mpi4j.architecture;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/** Reads which packages use which others, from their class files. */
final class JavaImports {
  private JavaImports() {}

  /** Returns the dependencies of the packages under a folder, those on the JDK's included. */
  static List<Dependency> read(Path folder) throws IOException {
    List<Dependency> dependencies = new ArrayList<>();
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path file : all.filter(path -> path.toString().endsWith(".class")).sorted().toList()) {
        ClassReader reader = new ClassReader(Files.readAllBytes(file));
        String user = reader.getClassName().replace('/', '.');
        for (String used : classesNamedBy(reader)) {
          dependencies.add(
              new Dependency(packageOf(user), packageOf(used), user + " uses " + used));
        }
      }
    }
    return dependencies;
  }

  /** A remapper is shown every class name, also those in descriptors, generics and annotations. */
  private static Set<String> classesNamedBy(ClassReader reader) {
    Set<String> names = new TreeSet<>();
    Remapper recorder =
        new Remapper(Opcodes.ASM9) {
          @Override
          public String map(String name) {
            names.add(name.replace('/', '.'));
            return name;
          }
        };
    reader.accept(new ClassRemapper(new ClassWriter(0), recorder), 0);
    return names;
  }

  private static String packageOf(String className) {
    return className.substring(0, Math.max(0, className.lastIndexOf('.')));
  }
}
