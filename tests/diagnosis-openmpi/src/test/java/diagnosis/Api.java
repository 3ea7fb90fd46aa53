package diagnosis;

import java.util.List;
import mpi.CartComm;
import mpi.File;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;

/** What the shared sources need of Open MPI's API, and what all its programs start with. */
class Api {
  static final String SUITE = "diagnosis-openmpi";

  /** So many ints are sent only once their receive is posted. */
  static final int LONG_MESSAGE = 1 << 20;

  static Intracomm world;
  static int rank;
  static int size;

  /** The other rank of the pair 0 and 1, or 2 and 3. */
  static int partner;

  static List<Class<?>> tables() {
    return List.of(
        StuckMessages.class,
        StuckCollectives.class,
        StuckWindowsAndFiles.class,
        Mismatches.class,
        Endings.class,
        Checked.class,
        Slow.class,
        Correct.class);
  }

  static void init(boolean threads) {
    if (threads) {
      MPI.InitThread(new String[0], MPI.THREAD_MULTIPLE);
    } else {
      MPI.Init(new String[0]);
    }
    world = MPI.COMM_WORLD;
    rank = world.getRank();
    size = world.getSize();
    partner = rank ^ 1;
  }

  static void barrier() {
    world.barrier();
  }

  static void finish() {
    MPI.Finalize();
  }

  /** Returns an intercommunicator between the even and the odd ranks. */
  static Intercomm evenAndOdd() {
    return world.createIntercomm(world.split(rank % 2, rank), 0, 1 - rank % 2, 99);
  }

  static CartComm ring() {
    return world.createCart(new int[] {size}, new boolean[] {true}, false);
  }

  /** Opens a new file in the job's own working folder. */
  static File scratchFile() {
    return new File(world, "scratch", MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
  }

  static int[] ints(int... values) {
    return values;
  }
}
