package mpi4j.compatibility;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds what would break a program that was written or compiled against an older class. */
final class Linker {
  /** A class or a member may lose these, but not gain them. */
  private static final Set<String> RESTRICTIONS =
      Set.of("final", "abstract", "protected", "synthetic");

  private final ClassLoader today;
  private final Map<String, Optional<Listing>> read = new HashMap<>();

  Linker(ClassLoader today) {
    this.today = today;
  }

  List<String> faults(Listing old) {
    String name = old.type().key();
    List<Listing> lineage = lineage(name).toList();
    if (lineage.isEmpty()) {
      return List.of(name + " is missing");
    }
    List<String> faults = new ArrayList<>();
    compare(old.type(), lineage.get(0).type(), lineage, faults);
    for (Entry member : old.members()) {
      find(member.key(), lineage)
          .ifPresentOrElse(
              now -> compare(member, now, lineage, faults),
              () -> faults.add(member.key() + " is missing"));
    }
    for (Entry member : lineage.stream().flatMap(it -> it.members().stream()).toList()) {
      boolean isNew = old.members().stream().noneMatch(it -> it.key().equals(member.key()));
      if (isNew && isLeftToSubclasses(member, lineage)) {
        faults.add(member.key() + " is a new abstract method");
      }
    }
    return faults.stream().map(fault -> name + ": " + fault).toList();
  }

  private static void compare(Entry old, Entry now, List<Listing> lineage, List<String> faults) {
    for (String word : old.words()) {
      boolean isInherited =
          word.matches("(extends|implements)=.*")
              && lineage.stream().anyMatch(it -> word.endsWith("=" + it.type().key()));
      boolean mayGo = RESTRICTIONS.contains(word) && now.isVisible();
      if (!now.is(word) && !isInherited && !mayGo) {
        faults.add(now + " has lost " + word);
      }
    }
    for (String word : now.words()) {
      if (!old.is(word) && (RESTRICTIONS.contains(word) || word.matches("static|interface"))) {
        faults.add(now + " has gained " + word);
      }
    }
  }

  private static boolean isLeftToSubclasses(Entry method, List<Listing> lineage) {
    List<Listing> ours = lineage.stream().filter(it -> it.type().key().startsWith("mpi")).toList();
    return lineage.get(0).type().is("abstract")
        && find(method.key(), ours).filter(it -> it.is("abstract")).isPresent()
        && method.get("default").isEmpty();
  }

  /** Looks for a member as the JVM does. Constructors are not inherited. */
  private static Optional<Entry> find(String key, List<Listing> lineage) {
    return lineage.stream()
        .limit(key.startsWith("<init>") ? 1 : lineage.size())
        .flatMap(listing -> listing.members().stream())
        .filter(member -> member.key().equals(key))
        .findFirst();
  }

  /** Returns a class of today, its superclasses and then its interfaces. */
  private Stream<Listing> lineage(String name) {
    Listing listing = read.computeIfAbsent(name, this::load).orElse(null);
    if (listing == null) {
      return Stream.empty();
    }
    Entry type = listing.type();
    Stream<String> parents =
        Stream.concat(type.all("extends").stream(), type.all("implements").stream());
    return Stream.concat(Stream.of(listing), parents.flatMap(this::lineage));
  }

  private Optional<Listing> load(String name) {
    try (InputStream in = today.getResourceAsStream(name + ".class")) {
      return in == null ? Optional.empty() : Optional.of(Listing.of(in.readAllBytes()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
