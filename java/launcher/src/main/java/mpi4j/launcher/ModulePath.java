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
  private static final String RUNTIME_MODULE = "mpi4j.runtime";
  private static final String GRID_MODULE = "mpi4j.grid";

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

  /** Returns the API that is on this path, else the one that a module on it requires, or null. */
  ApiJar api() {
    List<ApiJar> all = List.of(ApiJar.values());
    return all.stream()
        .filter(api -> has(api.module()))
        .findFirst()
        .or(() -> all.stream().filter(api -> requires(api.module())).findFirst())
        .orElse(null);
  }

  /** Returns the JVM's options for this path. Our jar is added unless the path has the API. */
  List<String> options(ApiJar api) throws IOException {
    boolean hasApi = has(api.module());
    String path = text + (hasApi ? "" : ":" + api.path()) + ":" + Installation.grid();
    String withNatives = hasApi && has(RUNTIME_MODULE) ? RUNTIME_MODULE : api.module();
    withNatives += requires(GRID_MODULE) ? "," + GRID_MODULE : "";
    // The jars of the distribution are automatic modules, which cannot say what they require.
    String roots = String.join(",", api.module(), withNatives, "java.management");
    return new ArrayList<>(
        List.of(
            "--module-path",
            path,
            "--add-modules",
            roots,
            "--enable-native-access=" + withNatives));
  }

  /** Returns the class that {@code MODULE[/CLASS]} names. */
  String mainClass(String main) {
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

  /** Returns the API that a program calls. An automatic module does not say what it requires. */
  ApiJar detect(String mainClass) throws IOException {
    List<String> places =
        modules.stream().map(module -> Path.of(module.location().get()).toString()).toList();
    return ApiDetector.detect(Program.named(mainClass, folder), places, folder);
  }

  private boolean has(String module) {
    return finder.find(module).isPresent();
  }

  private boolean requires(String module) {
    return modules.stream()
        .flatMap(each -> each.descriptor().requires().stream())
        .anyMatch(required -> required.name().equals(module));
  }
}
