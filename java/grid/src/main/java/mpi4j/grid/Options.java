package mpi4j.grid;

import java.util.Set;

/**
 * The options of a whole grid.
 *
 * @param arrayOf the type that a record's members must have, or null for any
 * @param timeAxis the axis of time, or -1
 * @param indexedAxes the axes whose coordinates are 0, 1, 2 and so on, whatever the file gives
 * @param pageBytes the size of the buffers into which held cells are split
 */
record Options(
    StorageMode storage,
    CellType type,
    CellType arrayOf,
    boolean raw,
    ValuePosition valuePosition,
    OutOfRange outOfRange,
    int timeAxis,
    Set<Integer> indexedAxes,
    boolean countsAccesses,
    int pageBytes) {}
