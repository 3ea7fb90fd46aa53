package samples;

import mpi4j.junit.MpiTest;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** A parameterized class. */
@ParameterizedClass
@ValueSource(ints = {7, 8})
class PerClass {
  @Parameter int factor;

  @MpiTest
  void scales() {
    System.out.println("scaled " + Talk.sum(factor));
  }
}
