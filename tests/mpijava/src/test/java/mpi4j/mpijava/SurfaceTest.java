package mpi4j.mpijava;

import static org.junit.jupiter.api.Assertions.*;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.spi.ToolProvider;
import mpi.MPIException;
import mpi4j.support.Suite;
import mpi4j.support.Surface;
import mpi4j.support.Usage;
import org.junit.jupiter.api.Test;

/** The members of package {@code mpi}, against the list of those of both original libraries. */
class SurfaceTest {
  private static final Path JAR = Suite.dist().resolve("lib/mpj.jar");

  private static List<String> list() throws IOException {
    return Files.readAllLines(Suite.root().resolve("tests/mpijava/mpijava.api"));
  }

  private static Set<String> listedClasses() throws IOException {
    return new TreeSet<>(list().stream().map(line -> line.split("\t")[0]).toList());
  }

  private Class<?> load(String name) throws ClassNotFoundException {
    return Class.forName(name, false, getClass().getClassLoader());
  }

  @Test
  void everyListedMemberIsPresent() throws IOException {
    assertEquals(List.of(), Surface.faults(list()));
  }

  @Test
  void everyListedMemberIsUsedByThisSuite() throws Exception {
    assertEquals(List.of(), Usage.unused(list(), getClass()));
  }

  @Test
  void aMemberThatNoTestUsesWouldBeNoticed() throws Exception {
    List<String> unused = List.of("mpi.Comm\tpublic final long engineHandle()");
    assertEquals(unused, Usage.unused(unused, getClass()));
  }

  @Test
  void thePackageHasNoOtherPublicClassToClashWithAProgramsImports() throws Exception {
    Set<String> found = new TreeSet<>();
    try (JarFile jar = new JarFile(JAR.toFile())) {
      for (String entry : jar.stream().map(JarEntry::getName).toList()) {
        String name = entry.replace('/', '.').replace(".class", "");
        if (entry.matches("mpi/.*\\.class") && Modifier.isPublic(load(name).getModifiers())) {
          found.add(name);
        }
      }
    }
    assertEquals(listedClasses(), found);
  }

  @Test
  void methodsDeclareTheExceptionSoThatOverridesMay() throws Exception {
    for (String name : listedClasses()) {
      for (Method method : load(name).getDeclaredMethods()) {
        if (Modifier.isPublic(method.getModifiers()) && !Modifier.isFinal(method.getModifiers())) {
          assertEquals(
              List.of(MPIException.class), List.of(method.getExceptionTypes()), "" + method);
        }
      }
    }
  }

  @Test
  void theShippedJarHasMpjsReturnTypesHiddenFromCompilers() throws Exception {
    Set<String> hidden = new TreeSet<>();
    try (URLClassLoader jar = new URLClassLoader(new URL[] {JAR.toUri().toURL()}, null)) {
      for (String name : listedClasses()) {
        for (Method method : jar.loadClass(name).getDeclaredMethods()) {
          if (method.isSynthetic() && Modifier.isPublic(method.getModifiers())) {
            hidden.add(method.toString());
          }
        }
      }
    }
    assertEquals(
        Set.of(
            "public java.lang.Object mpi.Comm.Attr_get(int) throws mpi.MPIException",
            "public static void mpi.MPI.Buffer_detach() throws mpi.MPIException"),
        hidden);
  }

  @Test
  void everyFinalizeIsEmptySoThatTheJvmTracksNoInstance() {
    for (String name : List.of("mpi.Datatype", "mpi.Group", "mpi.Op", "mpi.Request")) {
      StringWriter text = new StringWriter();
      PrintWriter out = new PrintWriter(text);
      ToolProvider.findFirst("javap")
          .orElseThrow()
          .run(out, out, "-c", "-cp", JAR.toString(), name);
      assertTrue(
          text.toString().matches("(?s).*void finalize\\(\\)[^;]*;\\s+Code:\\s+0: return\\s.*"),
          name);
    }
  }
}
