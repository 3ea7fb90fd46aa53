package mpi4j.junit;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import mpi4j.internal.loader.Launcher;
import org.junit.platform.engine.EngineDiscoveryRequest;
import org.junit.platform.engine.EngineExecutionListener;
import org.junit.platform.engine.ExecutionRequest;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;

/** The engine that runs {@link MpiTest} methods. JUnit finds it as a service. */
public final class MpiEngine implements TestEngine {
  static final String ID = "mpi4j";

  /** For JUnit. */
  public MpiEngine() {}

  @Override
  public String getId() {
    return ID;
  }

  @Override
  public Optional<String> getGroupId() {
    return Optional.of("mpi4j");
  }

  @Override
  public Optional<String> getArtifactId() {
    return Optional.of("mpi4j-junit");
  }

  @Override
  public TestDescriptor discover(EngineDiscoveryRequest request, UniqueId id) {
    JupiterFilter.enable();
    TestDescriptor root;
    try {
      root = Discovery.discover(request, id);
    } catch (LinkageError e) {
      // Before 5.7, JUnit lacks even what it takes to list the tests and fail each of them.
      throw new IllegalStateException(Jupiter.refusal().orElseThrow(() -> e), e);
    }
    if (!root.getChildren().isEmpty() && Jupiter.refusal().isEmpty() && runsInPlace()) {
      // An ordinary test that Jupiter runs before ours could otherwise finalize MPI for good.
      World.start();
    }
    return root;
  }

  private static boolean runsInPlace() {
    if (MpiEngine.class.getClassLoader().getResource("mpi4j/internal/loader/Launcher.class")
        == null) {
      throw new IllegalStateException(
          "@MpiTest needs mpi4j-openmpi (mpi.jar) or mpi4j-mpijava (mpj.jar) on the class path");
    }
    return Launcher.role().isRank();
  }

  @Override
  public void execute(ExecutionRequest request) {
    TestDescriptor root = request.getRootTestDescriptor();
    EngineExecutionListener listener = request.getEngineExecutionListener();
    listener.executionStarted(root);
    if (!root.getChildren().isEmpty()) {
      List<Node> classes = root.getChildren().stream().map(Node.class::cast).toList();
      try (Venue venue = venue(request, classes)) {
        for (Node testClass : venue.order(classes)) {
          run(testClass, venue, listener);
        }
      }
    }
    listener.executionFinished(root, TestExecutionResult.successful());
  }

  private static Venue venue(ExecutionRequest request, List<Node> classes) {
    Optional<String> refusal = Jupiter.refusal();
    if (refusal.isPresent()) {
      return report -> report.failAll(Failure.ofJob(refusal.get()));
    }
    var settings = Jupiter.settings(request.getConfigurationParameters());
    int mostRanks = classes.stream().flatMap(it -> it.rankCounts().stream()).reduce(0, Math::max);
    return runsInPlace() ? new InPlace(settings) : new Supervisor(settings, mostRanks);
  }

  private static void run(Node testClass, Venue venue, EngineExecutionListener listener) {
    listener.executionStarted(testClass);
    List<Throwable> failures = new ArrayList<>();
    for (int ranks : testClass.rankCounts()) {
      Report report = new Report(testClass, ranks, listener);
      if (!report.isComplete()) {
        venue.run(report);
      }
      report.classFailure().ifPresent(failures::add);
    }
    failures.stream().skip(1).forEach(failure -> failures.get(0).addSuppressed(failure));
    listener.executionFinished(
        testClass,
        failures.isEmpty()
            ? TestExecutionResult.successful()
            : TestExecutionResult.failed(failures.get(0)));
  }
}
