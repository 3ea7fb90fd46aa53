package mpi4j.junit;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.EngineDiscoveryListener;
import org.junit.platform.engine.EngineDiscoveryRequest;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.discovery.UniqueIdSelector;
import org.junit.platform.engine.support.descriptor.EngineDescriptor;

/** Has Jupiter find the tests, and copies each {@link MpiTest} once for each number of ranks. */
final class Discovery {
  private final TestDescriptor root;
  private final TestEngine jupiter;
  private final EngineDiscoveryRequest request;

  private Discovery(TestDescriptor root, TestEngine jupiter, EngineDiscoveryRequest request) {
    this.root = root;
    this.jupiter = jupiter;
    this.request = request;
  }

  static TestDescriptor discover(EngineDiscoveryRequest request, UniqueId id) {
    TestDescriptor root = new EngineDescriptor(id, "MPI tests");
    Jupiter.engine().ifPresent(jupiter -> new Discovery(root, jupiter, request).resolve());
    return root;
  }

  private void resolve() {
    List<DiscoverySelector> general = new ArrayList<>();
    for (DiscoverySelector selector : request.getSelectorsByType(DiscoverySelector.class)) {
      if (selector instanceof UniqueIdSelector one
          && one.getUniqueId().hasPrefix(root.getUniqueId())) {
        resolve(one.getUniqueId());
      } else {
        general.add(selector);
      }
    }
    copy(find(general), ranks -> true, Jupiter.ROOT);
  }

  /** Resolves one of our own identifiers, as tools send them to run a test again. */
  private void resolve(UniqueId ours) {
    UniqueId theirs = Jupiter.ROOT;
    List<UniqueId.Segment> segments = ours.getSegments();
    for (var segment : segments.subList(root.getUniqueId().getSegments().size(), segments.size())) {
      theirs = RanksSegment.appendJupitersPart(theirs, segment);
    }
    IntPredicate wanted = ranks -> RanksSegment.admits(ours, ranks);
    copy(find(List.of(DiscoverySelectors.selectUniqueId(theirs))), wanted, theirs);
  }

  /** The request is a proxy, because its interface differs between JUnit's versions. */
  private TestDescriptor find(List<DiscoverySelector> selectors) {
    InvocationHandler narrowed =
        (proxy, method, arguments) ->
            switch (method.getName()) {
              case "getSelectorsByType" ->
                  selectors.stream().filter(((Class<?>) arguments[0])::isInstance).toList();
              case "getDiscoveryListener" -> EngineDiscoveryListener.NOOP;
              default -> method.invoke(request, arguments);
            };
    Class<EngineDiscoveryRequest> type = EngineDiscoveryRequest.class;
    Object proxy = Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, narrowed);
    return jupiter.discover(type.cast(proxy), Jupiter.ROOT);
  }

  private void copy(TestDescriptor found, IntPredicate wanted, UniqueId selected) {
    found.getChildren().forEach(child -> copy(child, wanted, selected));
    Method method = Jupiter.method(found.getSource()).orElse(null);
    MpiTest test = method == null ? null : Jupiter.annotation(method).orElse(null);
    UniqueId id = found.getUniqueId();
    if (test == null || Jupiter.isTemplate(id) && Jupiter.isTestOrFactory(method)) {
      return;
    }
    // An annotation that makes no sense gets a test on no ranks, which fails.
    boolean isSound = test.ranks().length > 0 && test.timeoutSeconds() > 0;
    for (int ranks : isSound ? test.ranks() : new int[] {0}) {
      if (wanted.test(ranks)) {
        mirror(found, ranks).select(selected.hasPrefix(id) ? selected : id, test.timeoutSeconds());
      }
    }
  }

  private Node mirror(TestDescriptor found, int ranks) {
    TestDescriptor theirParent = found.getParent().orElseThrow();
    TestDescriptor parent = theirParent.isRoot() ? root : mirror(theirParent, ranks);
    Node node = new Node(parent, Outline.of(found), ranks, found.getTags());
    for (TestDescriptor sibling : parent.getChildren()) {
      if (sibling.equals(node)) {
        return (Node) sibling;
      }
    }
    parent.addChild(node);
    return node;
  }
}
