package mpi4j.architecture;

import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleDescriptor.Exports;
import java.lang.module.ModuleFinder;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final Path ROOT = Path.of(System.getProperty("mpi4j.test.root"));
  private static final Path RUNTIME_JAR = Path.of(System.getProperty("mpi4j.test.runtimeJar"));

  @Test
  void theEnginesModulesFormNoCircle() throws IOException {
    List<Dependency> dependencies = RustImports.read(ROOT.resolve("rust/engine/src"));

    assertFalse(dependencies.isEmpty(), "no imports were found");
    Circles.assertNone(dependencies);
  }

  @Test
  void theRuntimesPackagesFormNoCircle() throws IOException {
    try (FileSystem jar = FileSystems.newFileSystem(RUNTIME_JAR)) {
      List<Dependency> dependencies = JavaImports.read(jar.getPath("/"));

      assertFalse(dependencies.isEmpty(), "no classes were found");
      Circles.assertNone(dependencies);
    }
  }

  @Test
  void theRuntimeIsAModuleThatExportsOnlyItsPublicPackages() {
    ModuleDescriptor module = ModuleFinder.of(RUNTIME_JAR).findAll().iterator().next().descriptor();
    Stream<Exports> toAll = module.exports().stream().filter(exports -> !exports.isQualified());

    assertFalse(module.isAutomatic(), RUNTIME_JAR.getFileName() + " has no module-info.class");
    assertEquals(
        Set.of("mpi4j", "mpi4j.pool", "mpi4j.topology", "mpi4j.typed"),
        toAll.map(Exports::source).collect(toSet()));
  }
}
