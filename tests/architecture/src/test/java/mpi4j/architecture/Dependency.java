package mpi4j.architecture;

/**
 * A module's or a package's use of another.
 *
 * @param evidence what uses what, for a failure to show
 */
record Dependency(String from, String to, String evidence) {}
