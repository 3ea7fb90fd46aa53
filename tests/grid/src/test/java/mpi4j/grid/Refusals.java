package mpi4j.grid;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import mpi4j.grid.GridException.Reason;
import org.junit.jupiter.api.function.Executable;

/** Assertions on failures and their messages. */
final class Refusals {
  private Refusals() {}

  static void assertRefused(Reason reason, Executable call, String... phrases) {
    GridException failure = assertRefused(GridException.class, call, phrases);
    assertEquals(reason, failure.getReason(), failure::getMessage);
  }

  static <T extends Throwable> T assertRefused(Class<T> type, Executable call, String... phrases) {
    T failure = assertThrows(type, call);
    for (String phrase : phrases) {
      assertTrue(failure.getMessage().contains(phrase), failure::getMessage);
    }
    return failure;
  }
}
