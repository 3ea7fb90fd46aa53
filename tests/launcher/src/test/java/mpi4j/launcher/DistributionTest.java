package mpi4j.launcher;

import static mpi4j.launcher.Commands.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;

class DistributionTest {
  private static final Path LIB = Suite.dist().resolve("lib");

  @Test
  void theJarsInLibDoNotHideAUsersOwnAsm() throws IOException {
    List<URL> urls = new ArrayList<>();
    try (DirectoryStream<Path> jars = Files.newDirectoryStream(LIB, "*.jar")) {
      for (Path jar : jars) {
        urls.add(jar.toUri().toURL());
      }
    }

    try (URLClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new), null)) {
      assertNotNull(loader.findResource("mpi4j/launcher/asm/ClassReader.class"));
      assertNull(loader.findResource("org/objectweb/asm/ClassReader.class"));
    }
  }

  @Test
  void theCommandsForMpjsDaemonsSucceedInSilence() {
    for (String name :
        List.of("mpjboot", "mpjhalt", "mpjdaemon", "mpjstatus", "mpjinfo", "mpjclean")) {
      assertEquals("", Commands.command(name, "-m", "machines").run().assertSuccess().output());
    }
  }

  @Test
  void asmsLicenceIsInTheFolderAndInTheJar() throws IOException {
    String licence = Files.readString(Suite.dist().resolve("LICENSE-ASM"));

    assertContains(licence, "INRIA, France Telecom");
    try (FileSystem jar = FileSystems.newFileSystem(LIB.resolve("starter.jar"))) {
      assertEquals(licence, Files.readString(jar.getPath("META-INF/LICENSE-ASM")));
    }
  }
}
