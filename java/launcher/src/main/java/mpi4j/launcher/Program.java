package mpi4j.launcher;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipException;

/**
 * The user's program, as the {@code java} command needs it.
 *
 * @param main a class, or the path of a source file
 * @param classPath the entries that the program brings with it
 * @param jvmOptions the options that its manifest asks for
 */
record Program(String main, List<String> classPath, List<String> jvmOptions) {
  /**
   * Takes a source file, a jar or a class. A file is looked for here, then in the ranks' folder.
   */
  static Program named(String name, Path folder) throws IOException {
    if (name.endsWith(".jar")) {
      return ofJar(name, folder);
    }
    String main = name.endsWith(".java") ? locate(name, folder).toString() : name;
    return new Program(main, List.of(), List.of());
  }

  /** {@code java -jar} would ignore our class path, so this does what it does with a manifest. */
  static Program ofJar(String name, Path folder) throws IOException {
    Path file = locate(name, folder);
    try (JarFile jar = new JarFile(file.toFile())) {
      Manifest manifest = jar.getManifest();
      Attributes attributes = manifest == null ? new Attributes() : manifest.getMainAttributes();
      String main = attributes.getValue(Attributes.Name.MAIN_CLASS);
      if (main == null) {
        throw new UsageException(name + " has no Main-Class: give it with -cp, and name the class");
      }
      List<String> options = new ArrayList<>();
      for (String key : List.of("Add-Exports", "Add-Opens")) {
        String packages = attributes.getValue(key);
        if (packages != null && !packages.isBlank()) {
          for (String opened : packages.strip().split(" +")) {
            options.add("--" + key.toLowerCase(Locale.ROOT) + "=" + opened + "=ALL-UNNAMED");
          }
        }
      }
      return new Program(main.strip(), List.of(file.toString()), options);
    } catch (ZipException e) {
      throw new UsageException(name + " is not a jar: " + e.getMessage());
    }
  }

  boolean isSource() {
    return main.endsWith(".java");
  }

  /** Returns the class that a source file is named after. */
  String sourceClass() {
    return Path.of(main).getFileName().toString().replaceFirst("\\.java$", "");
  }

  private static Path locate(String name, Path folder) {
    for (Path file : List.of(Path.of(name), folder.resolve(name))) {
      if (Files.isRegularFile(file)) {
        return file.toAbsolutePath();
      }
    }
    throw new UsageException("there is no file " + name);
  }
}
