package mpi4j.openmpi;

import static mpi4j.openmpi.Fixtures.assertFails;
import static mpi4j.openmpi.Fixtures.filled;
import static mpi4j.openmpi.Fixtures.ints;
import static mpi4j.openmpi.Fixtures.next;
import static mpi4j.openmpi.Fixtures.previous;
import static mpi4j.openmpi.Fixtures.rank;
import static mpi4j.openmpi.Fixtures.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import mpi.CartComm;
import mpi.CartParms;
import mpi.DistGraphNeighbors;
import mpi.GraphComm;
import mpi.GraphParms;
import mpi.Info;
import mpi.MPI;
import mpi.ShiftParms;
import mpi4j.junit.MpiTest;

/** Grids, graphs and distributed graphs. */
class TopologyTest {
  @MpiTest(ranks = 1)
  void createDimsFillsTheZeroEntries() {
    int[] dims = {0, 2, 0};
    CartComm.createDims(24, dims);
    assertArrayEquals(ints(4, 2, 3), dims);
    assertFails(MPI.ERR_DIMS, () -> CartComm.createDims(7, ints(2, 0)));
    assertEquals(MPI.UNDEFINED, world().getTopology());
  }

  @MpiTest(ranks = 3)
  void aGridKnowsItsShapeAndNeighbours() {
    boolean[] periods = {true, false};
    try (CartComm grid = world().createCart(ints(1, 3), periods, false);
        CartComm column = grid.sub(new boolean[] {true, false})) {
      assertEquals(MPI.CART, grid.getTopology());
      CartParms shape = grid.getTopo();
      assertArrayEquals(
          ints(2, 1, 3, 0, rank()),
          ints(
              shape.getDimCount(),
              shape.getDim(0),
              shape.getDim(1),
              shape.getCoord(0),
              shape.getCoord(1)));
      assertArrayEquals(periods, new boolean[] {shape.getPeriod(0), shape.getPeriod(1)});
      assertEquals(2, grid.getRank(ints(5, 2)));
      assertArrayEquals(ints(0, 1), grid.getCoords(1));
      ShiftParms shift = grid.shift(1, 1);
      assertEquals(rank() == 0 ? MPI.PROC_NULL : rank() - 1, shift.getRankSource());
      assertEquals(rank() == 2 ? MPI.PROC_NULL : rank() + 1, shift.getRankDest());
      assertEquals(List.of(1, 1), List.of(column.getSize(), column.getTopo().getDimCount()));
      assertEquals(rank() == 2 ? MPI.UNDEFINED : rank(), grid.map(ints(2), periods));
    }
    try (CartComm small = world().createCart(ints(2), periods, false)) {
      assertEquals(rank() == 2, small.isNull());
    }
  }

  @MpiTest(ranks = 3)
  void aGraphKnowsItsEdges() {
    int[] index = {2, 3, 4};
    int[] edges = {1, 2, 0, 0};
    try (GraphComm star = world().createGraph(index, edges, false)) {
      assertEquals(MPI.GRAPH, star.getTopology());
      GraphParms graph = star.getDims();
      assertArrayEquals(index, filled(graph.getIndexCount(), graph::getIndex));
      assertArrayEquals(edges, filled(graph.getEdgeCount(), graph::getEdge));
      assertArrayEquals(ints(1, 2), star.getNeighbors(0));
      assertEquals(rank() == 2 ? MPI.UNDEFINED : rank(), star.map(ints(1, 2), ints(1, 0)));
    }
    try (GraphComm small = world().createGraph(ints(1, 2), ints(1, 0), false)) {
      assertEquals(rank() == 2, small.isNull());
    }
  }

  @MpiTest(ranks = 3)
  void aDistributedGraphKnowsThisRanksEdges() {
    Info none = MPI.INFO_NULL;
    int[] in = {previous()};
    int[] out = {next()};
    assertRing(world().createDistGraph(ints(rank()), ints(1), out, none, false), false);
    assertRing(
        world().createDistGraph(ints(rank()), ints(1), out, ints(10 + rank()), none, false), true);
    assertRing(world().createDistGraphAdjacent(in, out, none, false), false);
    assertRing(
        world()
            .createDistGraphAdjacent(
                in, ints(10 + previous()), out, ints(10 + rank()), none, false),
        true);
  }

  @MpiTest(ranks = 3)
  void oneRankMayNameTheEdgesOfOthers() {
    int[] sources = rank() == 2 ? ints(0, 1) : ints();
    try (GraphComm graph =
        world()
            .createDistGraph(
                sources, ints(3, 0), ints(0, 1, 1), ints(5, 7, 7), MPI.INFO_NULL, false)) {
      DistGraphNeighbors edges = graph.getDistGraphNeighbors();
      int[][] weights = {{5}, {7, 7}, {}};
      assertArrayEquals(weights[rank()], filled(edges.getInDegree(), edges::getSourceWeight));
      assertArrayEquals(
          new int[weights[rank()].length], filled(edges.getInDegree(), edges::getSource));
      int[] destinations = filled(edges.getOutDegree(), edges::getDestination);
      Arrays.sort(destinations);
      assertArrayEquals(rank() == 0 ? ints(0, 1, 1) : ints(), destinations);
    }
  }

  private static void assertRing(GraphComm ring, boolean weighted) {
    try (ring) {
      assertEquals(MPI.DIST_GRAPH, ring.getTopology());
      DistGraphNeighbors edges = ring.getDistGraphNeighbors();
      assertEquals(weighted, edges.isWeighted());
      assertArrayEquals(ints(previous()), filled(edges.getInDegree(), edges::getSource));
      assertArrayEquals(ints(next()), filled(edges.getOutDegree(), edges::getDestination));
      assertEquals(weighted ? 10 + previous() : 0, edges.getSourceWeight(0));
      assertEquals(weighted ? 10 + rank() : 0, edges.getDestinationWeight(0));
    }
  }
}
