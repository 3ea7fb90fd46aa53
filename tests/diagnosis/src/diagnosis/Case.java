package diagnosis;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A method that is marked as a {@link Program}. Its name is that of its class, a dot and its own.
 */
record Case(Method method) {
  /** Those whose programs are the same in both APIs. */
  static final List<Class<?>> SHARED_TABLES = List.of(Pools.class, TypedCalls.class);

  static Stream<Case> all() {
    return Stream.concat(Api.tables().stream(), SHARED_TABLES.stream())
        .flatMap(table -> Arrays.stream(table.getDeclaredMethods()))
        .filter(method -> method.isAnnotationPresent(Program.class))
        .map(Case::new)
        .sorted(Comparator.comparing(Case::toString));
  }

  static Case named(String name) {
    String[] parts = name.split("\\.");
    try {
      Class<?> table = Class.forName(Case.class.getPackageName() + "." + parts[0]);
      return new Case(table.getDeclaredMethod(parts[1]));
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("there is no program " + name, e);
    }
  }

  Program program() {
    return method.getAnnotation(Program.class);
  }

  @Override
  public String toString() {
    return method.getDeclaringClass().getSimpleName() + "." + method.getName();
  }
}
