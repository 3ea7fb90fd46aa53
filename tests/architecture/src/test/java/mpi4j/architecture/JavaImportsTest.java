package mpi4j.architecture;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JavaImportsTest {
  @Test
  void findsACircleThroughAMethodsBodyAndATypeArgument(@TempDir Path folder) throws IOException {
    Path a = folder.resolve("A.java");
    Path b = folder.resolve("B.java");
    Files.writeString(a, "package p; public class A { Object f() { return new p.q.B(); } }");
    Files.writeString(b, "package p.q; public class B { java.util.List<p.A> list; }");
    String[] args = {"-d", folder.toString(), a.toString(), b.toString()};
    assertEquals(0, ToolProvider.findFirst("javac").get().run(System.out, System.err, args));

    List<Dependency> dependencies = JavaImports.read(folder);

    assertEquals(
        "there is a circle: p -> p.q -> p\n  p.A uses p.q.B\n  p.q.B uses p.A",
        assertThrows(AssertionError.class, () -> Circles.assertNone(dependencies)).getMessage());
  }
}
