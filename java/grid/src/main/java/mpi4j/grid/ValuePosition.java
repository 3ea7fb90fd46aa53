package mpi4j.grid;

/** What a coordinate marks. It sets the reported range of an axis, and changes no look-up. */
public enum ValuePosition {
  /** The middle of a cell: the range reaches just under half a step beyond each end. */
  CELL_CENTERED,
  /** A corner: the range runs from one end coordinate to the other. */
  VERTEX_CENTERED
}
