package mpi4j.junit;

import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.launcher.PostDiscoveryFilter;

/**
 * Keeps Jupiter from running the tests that {@link MpiEngine} runs. JUnit finds it as a service.
 */
public final class JupiterFilter implements PostDiscoveryFilter {
  /** A build that leaves our engine out must see its tests fail in Jupiter, and not vanish. */
  private static volatile boolean enabled;

  /** For JUnit. */
  public JupiterFilter() {}

  static void enable() {
    enabled = true;
  }

  @Override
  public FilterResult apply(TestDescriptor descriptor) {
    return enabled && !(descriptor instanceof Node) && isMpiTest(descriptor)
        ? FilterResult.excluded("the engine " + MpiEngine.ID + " runs it")
        : FilterResult.included(null);
  }

  private static boolean isMpiTest(TestDescriptor descriptor) {
    return descriptor.getUniqueId().getSegments().contains(Jupiter.ROOT.getLastSegment())
        && Jupiter.method(descriptor.getSource()).flatMap(Jupiter::annotation).isPresent();
  }
}
