package mpi4j.launcher;

import java.io.IOException;
import java.lang.module.FindException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** The module path of a program that is a named module. */
final class ModulePath {
  private static final String RUNTIME = ApiJar.MODULES + "runtime";

  private final String text;
  private final Path folder;
  private final ModuleFinder finder;
  private final Set<ModuleReference> modules;

  /** Relative entries start in the folder. */
  ModulePath(String text, Path folder) {
    this.text = text;
    this.folder = folder;
    finder =
        ModuleFinder.of(Arrays.stream(text.split(":")).map(folder::resolve).toArray(Path[]::new));
    try {
      modules = finder.findAll();
    } catch (FindException e) {
      throw new UsageException("cannot read the module path: " + e.getMessage());
    }
  }

  /**
   * Returns the JVM's options for this path. An API on it is kept, since a package cannot be in two
   * modules. Otherwise ours is added: the chosen one, or if that is null the one that is used.
   */
  List<String> options(String main, ApiJar chosen) throws IOException {
    String mainClass = mainClass(main);
    ApiJar brought = null;
    for (ApiJar api : ApiJar.values()) {
      brought = finder.find(api.module()).isPresent() ? api : brought;
    }
    ApiJar api = brought != null ? brought : chosen != null ? chosen : detect(mainClass);
    String path = text + (brought != null ? "" : ":" + api.path()) + ":" + Installation.grid();
    // The jars of the distribution are automatic modules, which cannot say what they require.
    String roots = api.module() + ",java.management";
    String hasNatives =
        brought != null && finder.find(RUNTIME).isPresent() ? RUNTIME : api.module();
    return new ArrayList<>(
        List.of(
            "--module-path", path, "--add-modules", roots, "--enable-native-access=" + hasNatives));
  }

  private String mainClass(String main) {
    String[] parts = main.split("/", 2);
    ModuleDescriptor module =
        finder
            .find(parts[0])
            .orElseThrow(() -> new UsageException("there is no module " + parts[0] + " in " + text))
            .descriptor();
    if (parts.length == 1 && module.mainClass().isEmpty()) {
      throw new UsageException(main + " has no main class: name it, as in " + main + "/CLASS");
    }
    return parts.length == 2 ? parts[1] : module.mainClass().get();
  }

  /** A module says which API it requires, unless it is an automatic one. */
  private ApiJar detect(String mainClass) throws IOException {
    for (ApiJar api : ApiJar.values()) {
      if (modules.stream()
          .flatMap(module -> module.descriptor().requires().stream())
          .anyMatch(required -> required.name().equals(api.module()))) {
        return api;
      }
    }
    List<String> places =
        modules.stream().map(module -> Path.of(module.location().get()).toString()).toList();
    return ApiDetector.detect(Program.named(mainClass, folder), places, folder);
  }
}
