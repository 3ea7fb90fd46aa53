package mpi4j.junit;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestTag;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.AbstractTestDescriptor;
import org.junit.platform.engine.support.descriptor.MethodSource;

/**
 * A test or container in our tree. A test class appears once, and all that Jupiter has below it
 * once for each number of ranks.
 */
final class Node extends AbstractTestDescriptor {
  private final Outline outline;
  private final int ranks;
  private final Set<TestTag> tags;
  private final Set<UniqueId> selection = new LinkedHashSet<>();
  private int timeoutSeconds;

  /** The methods of a parameterized class, which get their place only when it is invoked. */
  private final List<Node> prototypes = new ArrayList<>();

  Node(TestDescriptor parent, Outline outline, int ranks, Set<TestTag> tags) {
    super(identify(parent, outline, ranks), name(parent, outline, ranks), outline.source());
    this.outline = outline;
    this.ranks = ranks;
    this.tags = tags;
  }

  private static UniqueId identify(TestDescriptor parent, Outline outline, int ranks) {
    UniqueId id = parent.getUniqueId();
    UniqueId.Segment last = outline.id().getLastSegment();
    return isTestClass(parent) ? RanksSegment.append(id, ranks, last) : id.append(last);
  }

  private static String name(TestDescriptor parent, Outline outline, int ranks) {
    return parent instanceof Node ? outline.name() + " on " + count(ranks) : outline.name();
  }

  private static boolean isTestClass(TestDescriptor descriptor) {
    return descriptor instanceof Node node && node.outline.id().getSegments().size() == 2;
  }

  static String count(int ranks) {
    return ranks + (ranks == 1 ? " rank" : " ranks");
  }

  /** Makes this a method to run: the whole of it, or the invocation that the identifier names. */
  void select(UniqueId id, int timeoutSeconds) {
    selection.add(id);
    this.timeoutSeconds = timeoutSeconds;
  }

  UniqueId jupiterId() {
    return outline.id();
  }

  Set<UniqueId> selection() {
    return selection;
  }

  int timeoutSeconds() {
    return timeoutSeconds;
  }

  /** Returns the methods to run on so many ranks, at or below this node. */
  List<Node> methods(int count) {
    return methods().stream().filter(method -> method.ranks == count).toList();
  }

  SortedSet<Integer> rankCounts() {
    return new TreeSet<>(methods().stream().map(method -> method.ranks).toList());
  }

  List<Node> children(int count) {
    return children.stream().map(Node.class::cast).filter(child -> child.ranks == count).toList();
  }

  private List<Node> methods() {
    if (!selection.isEmpty()) {
      return List.of(this);
    }
    List<Node> methods = new ArrayList<>(prototypes);
    children.forEach(child -> methods.addAll(((Node) child).methods()));
    return methods;
  }

  /** JUnit calls this once it has applied the user's filters. */
  @Override
  public void prune() {
    if (Jupiter.isClassTemplate(outline.id()) && prototypes.isEmpty()) {
      prototypes.addAll(methods());
      List.copyOf(children).forEach(this::removeChild);
    }
    super.prune();
  }

  @Override
  public Type getType() {
    return outline.isTest() ? Type.TEST : Type.CONTAINER;
  }

  @Override
  public boolean mayRegisterTests() {
    return !outline.isTest() && !(selection.isEmpty() && prototypes.isEmpty());
  }

  @Override
  public Set<TestTag> getTags() {
    return tags;
  }

  /**
   * Returns {@code method()[ranks][invocation]}. Surefire tells runs apart only by such brackets.
   */
  @Override
  public String getLegacyReportingName() {
    String name = outline.legacyName();
    if (!(outline.source() instanceof MethodSource)) {
      return name;
    }
    int end = name.indexOf(')') + 1;
    return end == 0
        ? name + "[" + ranks + "]"
        : name.substring(0, end) + "[" + ranks + "]" + name.substring(end);
  }
}
