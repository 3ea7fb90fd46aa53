package mpi4j.launcher;

import static mpi4j.launcher.Commands.MPJ_JAR;
import static mpi4j.launcher.Commands.assertContains;
import static mpi4j.launcher.Commands.command;
import static mpi4j.launcher.Commands.tool;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExamplesTest {
  private static final Path EXAMPLES = Suite.root().resolve("examples/mpijava");

  /** Where Debian's libmpj-java puts MPJ Express. */
  private static final Path MPJ_EXPRESS = Path.of("/usr/share/java/mpj.jar");

  @TempDir Path folder;

  @Test
  void classesCompiledAgainstMpjExpressRunWithoutRecompiling() throws IOException {
    assumeTrue(Files.exists(MPJ_EXPRESS), "libmpj-java is not installed");
    tool(
        "javac",
        "-cp",
        MPJ_EXPRESS,
        "-d",
        folder,
        EXAMPLES.resolve("Heat.java"),
        EXAMPLES.resolve("Routing.java"));

    // The old jar is still on the class path, as in a script that nobody has touched.
    Job heat = command("mpjrun.sh", "-np", 4, "-cp", MPJ_EXPRESS, "Heat", "heat.png", 20);
    assertHeat(heat.folder(folder).run(), "2 x 2 ranks");

    Job.Result routing = command("mpjrun.sh", "-np", 4, "Routing").folder(folder).run();
    assertEquals(
        """
        Routes between 4 routers, after 4 rounds
        router 0:  to 1 via 1 costs 1  to 2 via 1 costs 2  to 3 via 1 costs 3
        router 1:  to 0 via 0 costs 1  to 2 via 2 costs 1  to 3 via 2 costs 2
        router 2:  to 0 via 1 costs 2  to 1 via 1 costs 1  to 3 via 3 costs 1
        router 3:  to 0 via 2 costs 3  to 1 via 2 costs 2  to 2 via 2 costs 1
        """,
        routing.assertSuccess().stdout());
  }

  @Test
  void heatRunsFromSourceOnAGridThatIsNotSquare() throws IOException {
    Job job = command("mpi4j", "run", "-n", 2, EXAMPLES.resolve("Heat.java"), "heat.png", 20);

    assertHeat(job.folder(folder).run(), "2 x 1 ranks");
  }

  @Test
  void routingRunsFromSourceWithNoLauncher() {
    Job job = command(Suite.java(), "-cp", MPJ_JAR, EXAMPLES.resolve("Routing.java"));

    assertContains(job.run().assertSuccess().stdout(), "Routes between 1 routers");
  }

  private void assertHeat(Job.Result result, String grid) throws IOException {
    assertContains(result.assertSuccess().stdout(), grid);
    assertContains(result.stdout(), "step    20 of 20: hottest cell 100");
    assertContains(result.stdout(), "agrees with that of one rank");

    BufferedImage picture = ImageIO.read(folder.resolve("heat.png").toFile());
    assertEquals(0x000000, picture.getRGB(0, 0) & 0xffffff, "a corner stays cold");
    assertEquals(0xffffff, picture.getRGB(216, 216) & 0xffffff, "the disc's centre stays hot");
    // The bar's top edge lies between these rows, and diffusion across it is symmetric about 50.
    double above = degrees(picture.getRGB(300, 412));
    double below = degrees(picture.getRGB(300, 413));
    assertEquals(100, above + below, 0.5);
    // Their difference is the peak of a Gaussian whose variance is 2 x 0.2 x 20 steps.
    assertEquals(100 / Math.sqrt(2 * Math.PI * 8), below - above, 0.5);
  }

  private static double degrees(int colour) {
    return ((colour >> 16 & 0xff) + (colour >> 8 & 0xff) + (colour & 0xff)) * 100.0 / (3 * 255);
  }
}
