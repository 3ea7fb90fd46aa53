package mpi4j.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks a test that runs on every rank of an MPI job, and passes if it passes on all of them.
 *
 * <p>Use it in place of {@code @Test}, or beside {@code @ParameterizedTest}, {@code @RepeatedTest}
 * or {@code @TestFactory}. MPI is running at {@code THREAD_MULTIPLE} before the test class is
 * initialized, and the test's own calls of Init and Finalize do nothing. It needs JUnit Jupiter
 * 5.12 or later.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@TestTemplate
@ExtendWith(RankExtension.class)
public @interface MpiTest {
  /** The sizes of the world. The test runs, and is reported, once for each. */
  int[] ranks() default 2;

  /**
   * The seconds after which the test fails with every rank's stack. They include its
   * {@code @BeforeEach} and {@code @AfterEach} methods, but not the start of the ranks.
   */
  int timeoutSeconds() default 60;
}
