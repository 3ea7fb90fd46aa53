package mpi4j.mpijava;

import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import java.util.List;
import mpi.CartParms;
import mpi.Cartcomm;
import mpi.Comm;
import mpi.GraphParms;
import mpi.Graphcomm;
import mpi.MPI;
import mpi.ShiftParms;
import mpi4j.junit.MpiTest;

/** Cartesian and graph topologies. */
class TopologiesTest {
  private static int[] dims(int nodes, int... dims) {
    Cartcomm.Dims_create(nodes, dims);
    return dims;
  }

  private static List<Integer> partners(ShiftParms shift) {
    return List.of(shift.rank_source, shift.rank_dest);
  }

  private static Cartcomm square() {
    return WORLD.Create_cart(new int[] {2, 2}, new boolean[] {true, false}, false);
  }

  @MpiTest(ranks = 1)
  void dimsCreateFillsTheZerosLargestFirst() {
    assertArrayEquals(new int[] {3, 2}, dims(6, 0, 0));
    assertArrayEquals(new int[] {3, 2, 1}, dims(6, 0, 0, 0));
    assertArrayEquals(new int[] {2, 3}, dims(6, 2, 0));
    assertArrayEquals(new int[] {2, 3, 1}, dims(6, 0, 3, 0));
    assertArrayEquals(new int[] {7, 1}, dims(7, 0, 0));
    assertArrayEquals(new int[] {5, 2}, dims(10, 0, 0));
    assertArrayEquals(new int[] {9, 8}, dims(72, 0, 0));
    assertRefused("cannot make 7", () -> dims(7, 0, 3));
  }

  @MpiTest(ranks = 4)
  void aGridIsRowMajorAndItsCloneKeepsIt() {
    Cartcomm grid = (Cartcomm) square().clone();
    assertEquals(MPI.CART, grid.Topo_test());
    assertEquals(MPI.UNDEFINED, WORLD.Topo_test());
    grid.Get().dims[0] = 9;
    CartParms parms = grid.Get();
    assertArrayEquals(new int[] {2, 2}, parms.dims);
    assertArrayEquals(new boolean[] {true, false}, parms.periods);
    assertArrayEquals(new int[] {rank() / 2, rank() % 2}, parms.coords);
    assertArrayEquals(new int[] {1, 0}, grid.Coords(2));
    assertEquals(rank(), grid.Rank(parms.coords));
    assertEquals(3, grid.Rank(new int[] {-5, 1}));
    assertRefused("outside", () -> grid.Rank(new int[] {0, 2}));
  }

  @MpiTest(ranks = {1, 3})
  void shiftsWrapOverAnyNumberOfPeriodsOrEndAtProcNull() {
    Cartcomm ring = WORLD.Create_cart(new int[] {size()}, new boolean[] {true}, false);
    Cartcomm line = WORLD.Create_cart(new int[] {size()}, new boolean[] {false}, false);
    for (int step = -7; step <= 7; step++) {
      int from = rank() - step;
      int to = rank() + step;
      assertEquals(
          List.of(Math.floorMod(from, size()), Math.floorMod(to, size())),
          partners(ring.Shift(0, step)));
      assertEquals(List.of(inside(from), inside(to)), partners(line.Shift(0, step)));
    }
    ShiftParms shift = line.Shift(0, 1);
    int[] halo = {rank()};
    line.Sendrecv_replace(halo, 0, 1, MPI.INT, shift.rank_dest, 0, shift.rank_source, 0);
    assertEquals(Math.max(0, rank() - 1), halo[0]);
  }

  private static int inside(int rank) {
    return rank >= 0 && rank < size() ? rank : MPI.PROC_NULL;
  }

  @MpiTest(ranks = 4)
  void subKeepsTheDimensionsAskedForOrGivesOneRank() {
    Cartcomm grid = square();
    Cartcomm column = grid.Sub(new boolean[] {true, false});
    assertArrayEquals(new boolean[] {true}, column.Get().periods);
    int[] sum = {rank()};
    column.Allreduce(sum, 0, sum, 0, 1, MPI.INT, MPI.SUM);
    assertEquals(2 + rank() % 2 * 2, sum[0]);
    Cartcomm point = grid.Sub(new boolean[] {false, false});
    assertEquals(List.of(1, 0), List.of(point.Size(), point.Rank()));
  }

  @MpiTest(ranks = 3)
  void surplusRanksGetNullAndMapToUndefined() {
    int[] dims = {2, 1};
    int[] index = {1, 2};
    int[] edges = {1, 0};
    for (Comm comm :
        new Comm[] {
          WORLD.Create_cart(dims, new boolean[2], false), WORLD.Create_graph(index, edges, false)
        }) {
      assertEquals(rank() == 2, comm == null);
    }
    int mapped = rank() == 2 ? MPI.UNDEFINED : rank();
    Cartcomm line = WORLD.Create_cart(new int[] {3}, new boolean[1], false);
    assertEquals(mapped, line.Map(dims, new boolean[2]));
    assertEquals(mapped, WORLD.Create_graph(new int[3], new int[0], false).Map(index, edges));
  }

  @MpiTest(ranks = 4)
  void aGraphKnowsEveryNodesNeighboursAndItsCloneKeepsThem() {
    int[] index = {2, 3, 4, 6};
    int[] edges = {1, 3, 0, 3, 0, 2};
    Graphcomm graph = (Graphcomm) WORLD.Create_graph(index, edges, true).clone();
    assertEquals(MPI.GRAPH, graph.Topo_test());
    graph.Get().edges[0] = 9;
    GraphParms parms = graph.Get();
    assertArrayEquals(index, parms.index);
    assertArrayEquals(edges, parms.edges);
    int[][] neighbours = {{1, 3}, {0}, {3}, {0, 2}};
    for (int node = 0; node < 4; node++) {
      assertArrayEquals(neighbours[node], graph.Neighbours(node));
    }
  }

  @MpiTest(ranks = 1)
  void newParameterObjectsAreBlank() {
    assertNull(new CartParms().dims);
    assertNull(new GraphParms().edges);
    assertEquals(List.of(0, 0), partners(new ShiftParms()));
  }
}
