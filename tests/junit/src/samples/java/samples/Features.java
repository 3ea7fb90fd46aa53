package samples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import mpi.MPI;
import mpi4j.internal.Pinning;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestReporter;
import org.junit.jupiter.api.condition.DisabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jupiter's features on ranks. Nothing here fails. */
class Features {
  private static final List<String> CALLS = new ArrayList<>();
  private static final int SIZE = Talk.size();

  @BeforeAll
  static void beforeAll() {
    MPI.Init(new String[0]);
    CALLS.add("beforeAll");
    System.out.println("beforeAll of " + Talk.sum(1));
  }

  @BeforeEach
  void beforeEach() {
    assertEquals(1, CALLS.stream().filter("beforeAll"::equals).count());
    assertNotEquals("beforeEach", CALLS.get(CALLS.size() - 1));
    CALLS.add("beforeEach");
  }

  @AfterEach
  void afterEach() {
    MPI.COMM_WORLD.Barrier();
    CALLS.add("afterEach");
  }

  @AfterAll
  static void afterAll() {
    System.out.println("afterAll of " + Talk.sum(1) + " follows " + CALLS.get(CALLS.size() - 1));
    MPI.Finalize();
  }

  @MpiTest(ranks = {1, 2})
  void sums(TestReporter reporter, @TempDir Path folder) {
    assertEquals("beforeEach", CALLS.get(CALLS.size() - 1));
    assertEquals(SIZE * (SIZE + 1) / 2, Talk.sum(Talk.rank() + 1));
    assertTrue(Files.isDirectory(folder));
    reporter.publishEntry("size", "is " + SIZE);
    System.err.print("no line end from " + Talk.rank() + " of " + SIZE);
    System.err.flush();
  }

  @RepeatedTest(2)
  @MpiTest
  void startsAndEndsMpi() {
    assertArrayEquals(new String[] {"word"}, MPI.Init(new String[] {"word"}));
    assertEquals(2, Talk.sum(1));
    MPI.Finalize();
    System.out.println("process " + ProcessHandle.current().pid());
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 5})
  @MpiTest(ranks = {1, 2})
  void multiplies(int factor) {
    System.out.println("product " + Talk.sum(factor));
  }

  @TestFactory
  @MpiTest
  Stream<DynamicTest> makes() {
    return Stream.of(4, 6)
        .map(n -> dynamicTest("sum " + n, () -> assertEquals(n, Talk.sum(n / 2))));
  }

  @MpiTest
  void assumes() {
    assumeTrue(SIZE > 2, "too few");
  }

  @MpiTest
  @DisabledIf(value = "isPair", disabledReason = "not for pairs")
  void hasCondition() {
    fail();
  }

  static boolean isPair() {
    return SIZE == 2;
  }

  @MpiTest
  void hasTheOptionsOfItsJvm() {
    assertEquals("two \"words\" \\ $HOME", System.getProperty("sample.text"));
    assertTrue(ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-Xss3m"));
    assertTrue(Pinning.isSafe());
  }

  @MpiTest
  @Tag("unwanted")
  void isFilteredOut() {
    fail();
  }

  @Nested
  class Inner {
    @MpiTest(ranks = {1, 2})
    void nests() {
      assertEquals("beforeEach", CALLS.get(CALLS.size() - 1));
      assertEquals(SIZE, Talk.sum(1));
    }
  }
}
