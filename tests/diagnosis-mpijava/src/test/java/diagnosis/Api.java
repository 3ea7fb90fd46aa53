package diagnosis;

import java.util.List;
import mpi.Intracomm;
import mpi.MPI;

/** What the shared sources need of the mpiJava API, and what all its programs start with. */
class Api {
  static final String SUITE = "diagnosis-mpijava";

  /** So many ints are sent only once their receive is posted. */
  static final int LONG_MESSAGE = 1 << 20;

  static Intracomm world;
  static int rank;
  static int size;

  /** The other rank of the pair 0 and 1, or 2 and 3. */
  static int partner;

  static List<Class<?>> tables() {
    return List.of(
        Stuck.class, Mismatches.class, Endings.class, Checked.class, Slow.class, Correct.class);
  }

  /** This API always admits threads. */
  static void init(boolean threads) {
    MPI.Init(new String[0]);
    world = MPI.COMM_WORLD;
    rank = world.Rank();
    size = world.Size();
    partner = rank ^ 1;
  }

  static void barrier() {
    world.Barrier();
  }

  static void finish() {
    MPI.Finalize();
  }

  static int[] ints(int... values) {
    return values;
  }
}
