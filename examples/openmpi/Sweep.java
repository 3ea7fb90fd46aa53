import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import mpi.MPI;
import mpi4j.pool.MpiExecutor;

/**
 * Tunes a spring and a damper: simulates each setting on whichever rank is free, and finds the one
 * that comes to rest with the least error.
 *
 * <p>Run it with {@code mpirun -n 4 java -cp mpi.jar Sweep.java}.
 */
public class Sweep {
  record Setting(double frequency, double damping) {}

  public static void main(String[] args) {
    List<Setting> settings = new ArrayList<>();
    for (int frequency = 1; frequency <= 10; frequency++) {
      for (int percent = 10; percent <= 200; percent += 5) {
        settings.add(new Setting(frequency, percent / 100.0));
      }
    }

    MPI.Init(args);
    MpiExecutor.run(MPI.COMM_WORLD, pool -> report(settings, pool.map(settings, Sweep::error)));
    MPI.Finalize();
  }

  /** Lets go of a mass at distance 1, and integrates the square of its distance over time. */
  static double error(Setting setting) {
    double step = 1e-3 / setting.frequency();
    double distance = 1;
    double speed = 0;
    double error = 0;
    while (Math.abs(distance) + Math.abs(speed) > 1e-9) {
      double pull = setting.frequency() * distance + 2 * setting.damping() * speed;
      speed -= step * setting.frequency() * pull;
      distance += step * speed;
      error += step * distance * distance;
    }
    return error;
  }

  /** This integral is also known in closed form, which checks every result. */
  static void report(List<Setting> settings, List<Double> errors) {
    for (int i = 0; i < settings.size(); i++) {
      Setting setting = settings.get(i);
      double exact = (setting.damping() + 0.25 / setting.damping()) / setting.frequency();
      if (Math.abs(errors.get(i) / exact - 1) > 0.01) {
        throw new IllegalStateException(setting + " gives " + errors.get(i) + ", not " + exact);
      }
    }
    Setting best = settings.get(errors.indexOf(Collections.min(errors)));
    System.out.println("the best of " + settings.size() + " settings is " + best);
  }
}
