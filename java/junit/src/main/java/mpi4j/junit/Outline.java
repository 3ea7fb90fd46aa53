package mpi4j.junit;

import java.io.Serializable;
import java.util.Optional;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.launcher.TestIdentifier;

/**
 * A test or container as Jupiter describes it.
 *
 * @param source its class or method, or null
 * @param isTest whether it has a result of its own, and no children
 */
record Outline(UniqueId id, String name, String legacyName, TestSource source, boolean isTest)
    implements Serializable {
  static Outline of(TestDescriptor descriptor) {
    return of(TestIdentifier.from(descriptor), descriptor.getUniqueId());
  }

  static Outline of(TestIdentifier test) {
    return of(test, test.getUniqueIdObject());
  }

  private static Outline of(TestIdentifier test, UniqueId id) {
    return new Outline(
        id,
        test.getDisplayName(),
        test.getLegacyReportingName(),
        test.getSource().orElse(null),
        test.isTest() || isSingleInvocation(id, test.getSource()));
  }

  /** To Jupiter a plain {@link MpiTest} is a template with one invocation. We show one test. */
  static boolean isSingleInvocation(UniqueId id, Optional<TestSource> source) {
    return Jupiter.isTemplate(id) && Jupiter.method(source).filter(Jupiter::runsOnce).isPresent();
  }
}
