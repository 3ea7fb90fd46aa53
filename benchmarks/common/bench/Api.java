package bench;

/** One of the two Java APIs. */
enum Api {
  MPIJAVA,
  OPENMPI
}
