package mpi4j.safety;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;

/** Objects that are serializable, and still cannot travel. */
final class Awkward {
  static final class Unreadable implements Serializable {
    private static final long serialVersionUID = 1L;

    private void readObject(ObjectInputStream in) throws IOException {
      throw new IOException("unreadable");
    }
  }

  private Awkward() {}

  /** Returns arrays nested more deeply than a thread's stack allows. */
  static Object[] nested() {
    Object[] chain = {null};
    for (int i = 0; i < 100_000; i++) {
      chain = new Object[] {chain};
    }
    return chain;
  }
}
