package mpi4j.junit;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.platform.engine.EngineExecutionListener;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.reporting.ReportEntry;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.opentest4j.TestAbortedException;

/**
 * Tells JUnit of the tests of one class on one number of ranks. It outlasts the ranks: fresh ones
 * enter the same containers again, and pass over what is done.
 */
final class Report {
  private final Node testClass;
  private final int ranks;
  private final EngineExecutionListener listener;
  private final List<Node> methods;
  private final Map<String, Node> nodes = new HashMap<>();
  private final Set<UniqueId> done = new HashSet<>();

  /** What has started and not finished, innermost first, and without the class. */
  private final Deque<Node> open = new ArrayDeque<>();

  private Throwable classFailure;
  private boolean hasFailed;

  Report(Node testClass, int ranks, EngineExecutionListener listener) {
    this.testClass = testClass;
    this.ranks = ranks;
    this.listener = listener;
    methods = testClass.methods(ranks);
    index(testClass);
    if (ranks < 1) {
      failAll(
          Failure.ofJob(
              "@MpiTest needs one or more numbers of ranks, and they and timeoutSeconds must be"
                  + " positive"));
    }
  }

  private void index(Node node) {
    nodes.put(node.jupiterId().toString(), node);
    node.children(ranks).forEach(this::index);
  }

  int ranks() {
    return ranks;
  }

  Class<?> javaClass() {
    return ((MethodSource) methods.get(0).getSource().orElseThrow()).getJavaClass();
  }

  Batch batch(Map<String, String> settings) {
    var selection = methods.stream().flatMap(method -> method.selection().stream()).toList();
    return new Batch(selection, Set.copyOf(done), settings);
  }

  boolean isComplete() {
    return done.contains(testClass.jupiterId());
  }

  Optional<Throwable> classFailure() {
    return Optional.ofNullable(classFailure);
  }

  /** Returns the name of what is running. */
  String position() {
    return testClass.getDisplayName()
        + (open.isEmpty() ? "" : " > " + open.peek().getDisplayName());
  }

  /** Returns the limit of the running method. Between methods it is the longest in the class. */
  int timeoutSeconds() {
    for (Node node : open) {
      for (Node method : methods) {
        if (method.getSource().equals(node.getSource())) {
          return method.timeoutSeconds();
        }
      }
    }
    return methods.stream().mapToInt(Node::timeoutSeconds).max().orElseThrow();
  }

  /** Returns why the ranks cannot take this step together, or null if they can. */
  static Throwable disagreement(Event[] step) {
    if (Arrays.stream(step).map(Event::toString).distinct().count() == 1) {
      return null;
    }
    Throwable failure = failure(step);
    if (failure != null) {
      return failure;
    }
    StringBuilder text =
        new StringBuilder("the ranks do not run the same tests: conditions and arguments must");
    text.append(" come out alike on all of them");
    for (int rank = 0; rank < step.length; rank++) {
      text.append("\nrank ").append(rank).append(": ").append(step[rank]);
    }
    return Failure.ofJob(text.toString());
  }

  private static Throwable failure(Event[] step) {
    return Failure.merge(Arrays.stream(step).map(Event::failure).toArray(Failure[]::new));
  }

  /** Reports a step on which all ranks agree. */
  void advance(Event[] step) {
    Event event = step[0];
    event.registered().forEach(this::register);
    Node node = nodes.get(event.id());
    switch (event.kind()) {
      case STARTED -> start(node);
      case SKIPPED -> skip(node, (String) event.detail());
      case FINISHED -> finish(failure(step));
      case ENDED -> {
        if (!isComplete()) {
          Throwable failure = failure(step);
          failAll(failure != null ? failure : Failure.ofJob("the ranks did not find the test"));
        }
      }
      default -> {}
    }
  }

  void publish(int rank, Map<String, String> entries) {
    Map<String, String> named = new HashMap<>();
    entries.forEach((key, value) -> named.put("rank " + rank + ": " + key, value));
    listener.reportingEntryPublished(innermost(), ReportEntry.from(named));
  }

  /** Ends the innermost test or container, with a failure, an assumption or null for success. */
  void finish(Throwable thrown) {
    Node node = innermost();
    hasFailed |= thrown != null && !(thrown instanceof TestAbortedException);
    if (thrown instanceof TestAbortedException && !node.isTest()) {
      node.children(ranks).forEach(child -> skip(child, thrown.getMessage()));
    }
    done.add(node.jupiterId());
    if (node == testClass) {
      classFailure = thrown instanceof TestAbortedException ? null : thrown;
      return;
    }
    listener.executionFinished(
        open.pop(),
        thrown == null
            ? TestExecutionResult.successful()
            : thrown instanceof TestAbortedException
                ? TestExecutionResult.aborted(thrown)
                : TestExecutionResult.failed(thrown));
  }

  /**
   * After the loss of the ranks: ends the containers in which fresh ones would run no test. If
   * nothing has failed they stay open, since an {@code @AfterAll} method could still change the
   * verdict.
   */
  void finishExhausted() {
    while (hasFailed && !isComplete() && isExhausted(innermost())) {
      finish(null);
    }
  }

  /** Skips all that has no result yet. */
  void skipAll(String reason) {
    skip(testClass, reason);
  }

  /** Fails all that has no result yet. */
  void failAll(Throwable failure) {
    while (!isComplete()) {
      Node node = innermost();
      Optional<Node> next = node.children(ranks).stream().filter(this::isPending).findFirst();
      if (next.isPresent()) {
        start(next.get());
      } else {
        finish(isExhausted(node) ? null : failure);
      }
    }
  }

  private boolean isExhausted(Node node) {
    return !node.isTest()
        && !node.mayRegisterTests()
        && !node.children(ranks).isEmpty()
        && node.children(ranks).stream().noneMatch(this::isPending);
  }

  private boolean isPending(Node node) {
    return !done.contains(node.jupiterId());
  }

  private Node innermost() {
    return open.isEmpty() ? testClass : open.peek();
  }

  private void register(Outline outline) {
    if (nodes.containsKey(outline.id().toString())) {
      return;
    }
    Node parent = nodes.get(outline.id().removeLastSegment().toString());
    Node node = new Node(parent, outline, ranks, parent.getTags());
    parent.addChild(node);
    nodes.put(outline.id().toString(), node);
    listener.dynamicTestRegistered(node);
  }

  private void start(Node node) {
    if (node != testClass && !open.contains(node)) {
      open.push(node);
      listener.executionStarted(node);
    }
  }

  private void skip(Node node, String reason) {
    if (node == testClass || open.contains(node)) {
      node.children(ranks).forEach(child -> skip(child, reason));
      finish(null);
    } else if (done.add(node.jupiterId())) {
      listener.executionSkipped(node, reason);
    }
  }
}
