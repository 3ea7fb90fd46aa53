package mpi4j.grid;

/**
 * A part of a cell, as {@link Grid#getBuf} copies it.
 *
 * @param name its name in the file, {@code outer.inner} in a nested record, and empty in a grid of
 *     plain numbers
 * @param type the type of its elements
 * @param offset where it starts in the cell, in bytes
 * @param count its number of elements, which is 1 unless it is an array
 */
public record Member(String name, Primitive type, int offset, int count) {}
