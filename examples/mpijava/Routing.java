import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.Graphcomm;
import mpi.MPI;
import mpi.Request;

/**
 * Distance-vector routing, which is Bellman and Ford's algorithm for shortest paths, distributed.
 * Each rank is a router that talks only to its neighbours in a graph, and still learns the cheapest
 * way to every other router.
 *
 * <p>Run it with {@code mpi4j run -n 4 Routing.java}.
 */
public class Routing {
  /** Small enough that adding a link's cost cannot overflow. */
  static final int UNREACHABLE = Integer.MAX_VALUE / 2;

  static final int ROOT = 0;
  static final int TAG = 0;

  public static void main(String[] args) {
    MPI.Init(args);
    Graphcomm network = createNetwork(MPI.COMM_WORLD.Size());
    int me = network.Rank();
    int routers = network.Size();
    int[] neighbours = network.Neighbours(me);

    // This router's table: for each destination, the cost and the neighbour to go through.
    int[] cost = new int[routers];
    int[] via = new int[routers];
    Arrays.fill(cost, UNREACHABLE);
    cost[me] = 0;

    int rounds = 0;
    boolean[] anyImproved = {true};
    while (anyImproved[0]) {
      int[][] offers = exchange(network, neighbours, cost);
      boolean[] improved = {false};
      for (int n = 0; n < neighbours.length; n++) {
        for (int destination = 0; destination < routers; destination++) {
          int offer = linkCost(me, neighbours[n]) + offers[n][destination];
          if (offer < cost[destination]) {
            cost[destination] = offer;
            via[destination] = neighbours[n];
            improved[0] = true;
          }
        }
      }
      network.Allreduce(improved, 0, anyImproved, 0, 1, MPI.BOOLEAN, MPI.LOR);
      rounds++;
    }

    // A String is an object like any other, so the root can collect each router's report.
    String[] reports = new String[routers];
    String[] report = {describe(me, cost, via)};
    network.Gather(report, 0, 1, MPI.OBJECT, reports, 0, 1, MPI.OBJECT, ROOT);
    if (me == ROOT) {
      System.out.println("Routes between " + routers + " routers, after " + rounds + " rounds");
      System.out.println(String.join(System.lineSeparator(), reports));
    }
    MPI.Finalize();
  }

  /** Links the ranks in a ring, with a spoke from rank 0 to every even rank. */
  static Graphcomm createNetwork(int routers) {
    // MPI takes all lists of neighbours in one array, and the index at which each list ends.
    IntStream.Builder edges = IntStream.builder();
    int[] index = new int[routers];
    int count = 0;
    for (int a = 0; a < routers; a++) {
      for (int b = 0; b < routers; b++) {
        boolean ring = (a + 1) % routers == b || (b + 1) % routers == a;
        boolean spoke = Math.min(a, b) == 0 && Math.max(a, b) % 2 == 0;
        if (a != b && (ring || spoke)) {
          edges.add(b);
          count++;
        }
      }
      index[a] = count;
    }
    return MPI.COMM_WORLD.Create_graph(index, edges.build().toArray(), false);
  }

  /** A link costs more the longer it is, so a detour can be cheaper than a direct link. */
  static int linkCost(int a, int b) {
    return (a - b) * (a - b);
  }

  /** Sends this router's costs to all its neighbours, and returns theirs. */
  static int[][] exchange(Graphcomm network, int[] neighbours, int[] cost) {
    int[][] offers = new int[neighbours.length][cost.length];
    Request[] requests = new Request[2 * neighbours.length];
    for (int n = 0; n < neighbours.length; n++) {
      requests[2 * n] = network.Irecv(offers[n], 0, cost.length, MPI.INT, neighbours[n], TAG);
      requests[2 * n + 1] = network.Isend(cost, 0, cost.length, MPI.INT, neighbours[n], TAG);
    }
    Request.Waitall(requests);
    return offers;
  }

  static String describe(int me, int[] cost, int[] via) {
    StringBuilder line = new StringBuilder("router " + me + ":");
    for (int destination = 0; destination < cost.length; destination++) {
      if (destination != me) {
        line.append("  to " + destination + " via " + via[destination]);
        line.append(" costs " + cost[destination]);
      }
    }
    return line.toString();
  }
}
