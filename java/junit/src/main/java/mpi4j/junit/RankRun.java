package mpi4j.junit;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import mpi4j.internal.Lifecycle;
import mpi4j.junit.Event.Kind;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.reporting.ReportEntry;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.opentest4j.TestAbortedException;

/** Runs a batch in Jupiter on the calling thread of one rank, in step with the other ranks. */
final class RankRun implements TestExecutionListener {
  private static volatile RankRun current;

  private final Peers peers;
  private final Set<String> done;
  private final Deque<Checkpoint> checkpoints = new ArrayDeque<>();
  private final List<Outline> registered = new ArrayList<>();
  private boolean stopped;

  /** The plain test that is running, whose one invocation we do not show. */
  private UniqueId single;

  /** The failure of that invocation, or of Jupiter itself. */
  private Failure hidden;

  private RankRun(Batch batch, Peers peers) {
    this.peers = peers;
    done = batch.done().stream().map(UniqueId::toString).collect(Collectors.toSet());
  }

  /** Returns the run of this process, or null if it is not a rank at work. */
  static RankRun current() {
    return current;
  }

  static void run(Batch batch, Peers peers) {
    RankRun run = new RankRun(batch, peers);
    current = run;
    try {
      var jupiterAlone =
          LauncherConfig.builder()
              .enableTestEngineAutoRegistration(false)
              .enablePostDiscoveryFilterAutoRegistration(false)
              .enableLauncherSessionListenerAutoRegistration(false)
              .enableLauncherDiscoveryListenerAutoRegistration(false)
              .enableTestExecutionListenerAutoRegistration(false)
              .addTestEngines(Jupiter.engine().orElseThrow())
              .build();
      var request =
          LauncherDiscoveryRequestBuilder.request()
              .selectors(
                  batch.selection().stream().map(DiscoverySelectors::selectUniqueId).toList())
              .enableImplicitConfigurationParameters(false)
              .configurationParameters(batch.settings())
              .build();
      LauncherFactory.create(jupiterAlone).execute(request, run);
    } catch (RuntimeException | Error thrown) {
      run.hidden = Failure.of(thrown);
    } finally {
      current = null;
    }
    peers.reach(Event.of(Kind.ENDED, run.hidden));
  }

  boolean passesOver(String id) {
    return stopped || done.contains(id);
  }

  void announce(Throwable thrown) {
    if (!stopped) {
      peers.tell(Event.of(Kind.FAILING, Failure.of(thrown)));
    }
  }

  @Override
  public void dynamicTestRegistered(TestIdentifier test) {
    if (Lifecycle.worldRank() == 0 && isShown(test)) {
      registered.add(Outline.of(test));
    }
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    if (isShown(test)) {
      reach(Kind.SKIPPED, test, reason);
    } else if (single != null) {
      hidden = Failure.of(new TestAbortedException(reason));
    }
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    if (isShown(test)) {
      UniqueId id = test.getUniqueIdObject();
      single = Outline.isSingleInvocation(id, test.getSource()) ? id : null;
      checkpoints.push(new Checkpoint());
      reach(Kind.STARTED, test, null);
    }
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    boolean aborted = result.getStatus() == TestExecutionResult.Status.ABORTED;
    Failure failure = result.getThrowable().map(it -> Failure.of(it, aborted)).orElse(hidden);
    if (!isShown(test)) {
      hidden = failure;
      return;
    }
    single = null;
    hidden = null;
    Checkpoint checkpoint = checkpoints.pop();

    reach(Kind.FINISHED, test, failure);
    for (boolean again = !stopped; again; ) {
      again = reach(Kind.TIDIED, test, checkpoint.restore() ? true : null) == Order.TIDY_AGAIN;
    }
  }

  @Override
  public void reportingEntryPublished(TestIdentifier test, ReportEntry entry) {
    if (!stopped) {
      peers.tell(Event.of(Kind.PUBLISHED, Map.copyOf(entry.getKeyValuePairs())));
    }
  }

  private boolean isShown(TestIdentifier test) {
    UniqueId id = test.getUniqueIdObject();
    return !id.equals(Jupiter.ROOT)
        && !id.removeLastSegment().equals(single)
        && !passesOver(test.getUniqueId());
  }

  private Order reach(Kind kind, TestIdentifier test, Object detail) {
    Order order = peers.reach(new Event(kind, test.getUniqueId(), detail, List.copyOf(registered)));
    registered.clear();
    stopped = order == Order.STOP;
    return order;
  }
}
