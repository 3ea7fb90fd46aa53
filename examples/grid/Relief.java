import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import mpi.MPI;
import mpi4j.grid.Grid;
import mpi4j.topology.CommTopology;

/**
 * Draws a shaded relief map of the Earth. The ranks share one grid of heights, and each draws a
 * band of the picture.
 *
 * <p>Run it with {@code mpi4j run -n 4 -cp mpi4j-grid.jar Relief.java etopo5.cdf [picture.png]}.
 * Debian's package {@code ferret-datasets} puts that file in {@code /usr/share/ferret-vis/data}.
 */
public class Relief {
  static final int WIDTH = 1440;
  static final int HEIGHT = 720;
  static final double DEGREES_PER_PIXEL = 360.0 / WIDTH;
  static final int ROOT = 0;

  /** Heights in metres, and the colours that they get. */
  static final int[] STOPS = {-8000, -4000, -200, -1, 0, 600, 1800, 4000, 6000};

  static final int[] COLOURS = {
    0x081840, 0x1c5090, 0x68a8d0, 0xa8d8e8, 0x488848, 0xb0c070, 0xb89058, 0xb8a8a0, 0xffffff
  };

  public static void main(String[] launcherArgs) throws IOException {
    String[] args = MPI.Init(launcherArgs);
    if (args.length == 0) {
      throw new IllegalArgumentException("usage: Relief etopo5.cdf [picture.png]");
    }
    File picture = new File(args.length > 1 ? args[1] : "relief.png");
    int rank = MPI.COMM_WORLD.Rank();
    int ranks = MPI.COMM_WORLD.Size();

    int[] counts = new int[ranks];
    int[] starts = new int[ranks];
    for (int each = 0; each < ranks; each++) {
      starts[each] = HEIGHT * each / ranks * WIDTH;
      counts[each] = HEIGHT * (each + 1) / ranks * WIDTH - starts[each];
    }

    int[] band = new int[counts[rank]];
    try (Grid heights = Grid.builder(MPI.COMM_WORLD).level(Path.of(args[0]), "ROSE").open()) {
      for (int i = 0; i < band.length; i++) {
        int pixel = starts[rank] + i;
        double longitude = -180 + (pixel % WIDTH + 0.5) * DEGREES_PER_PIXEL;
        double latitude = 90 - (pixel / WIDTH + 0.5) * DEGREES_PER_PIXEL;
        band[i] = colour(heights, longitude, latitude);
      }
    }

    int[] pixels = new int[rank == ROOT ? WIDTH * HEIGHT : 0];
    MPI.COMM_WORLD.Gatherv(band, 0, band.length, MPI.INT, pixels, 0, counts, starts, MPI.INT, ROOT);
    try (CommTopology topology = CommTopology.discover(MPI.COMM_WORLD)) {
      if (rank == ROOT) {
        BufferedImage image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
        image.setRGB(0, 0, WIDTH, HEIGHT, pixels, 0, WIDTH);
        ImageIO.write(image, "png", picture);
        System.out.printf(
            "Wrote %s: %d ranks drew it from %d node(s), with one copy of the heights on each.%n",
            picture, ranks, topology.getDimensions()[0]);
      }
    }
    MPI.Finalize();
  }

  /** Colours a place by its height, and lights it from the north-west. */
  static int colour(Grid heights, double longitude, double latitude) {
    double height = height(heights, longitude, latitude);
    double rise =
        height - height(heights, longitude - DEGREES_PER_PIXEL, latitude + DEGREES_PER_PIXEL);
    double light = 1 + 0.35 * Math.tanh(rise / 900);

    int above = 1;
    while (above < STOPS.length - 1 && height > STOPS[above]) {
      above++;
    }
    double share = clamp((height - STOPS[above - 1]) / (STOPS[above] - STOPS[above - 1]));
    float[] low = new Color(COLOURS[above - 1]).getRGBColorComponents(null);
    float[] high = new Color(COLOURS[above]).getRGBColorComponents(null);
    float[] lit = new float[3];
    for (int i = 0; i < lit.length; i++) {
      lit[i] = (float) clamp((low[i] + share * (high[i] - low[i])) * light);
    }
    return new Color(lit[0], lit[1], lit[2]).getRGB();
  }

  /** The file's longitudes run from 0 to 360, and a grid does not wrap them. */
  static double height(Grid heights, double longitude, double latitude) {
    return heights.interpolate(new double[] {(longitude + 360) % 360, latitude});
  }

  static double clamp(double value) {
    return Math.max(0, Math.min(1, value));
  }
}
