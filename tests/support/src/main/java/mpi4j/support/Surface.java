package mpi4j.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Checks the classes on the class path against an API list, without initializing them.
 *
 * <p>A line of the list holds a class, a tab and a declaration as {@code javap} prints it, with or
 * without names of parameters. Further columns are ignored. A member may be inherited. Whatever
 * compiles against the list must link against the classes, so they may lack a listed {@code final}
 * and may be {@code public} for {@code protected}; all else must be equal.
 */
public final class Surface {
  private static final Pattern DECLARATION =
      Pattern.compile("((?:(?:public|protected|static|final|abstract) )*)(?:<(.*?)> )?(.*)");
  private static final Pattern TYPE =
      Pattern.compile("(class|interface) \\S+(?: extends (.+?))?(?: implements (.+))?");
  private static final Pattern MEMBER = Pattern.compile("(?:([^ (]+) )?([^ (]+)(?:\\((.*)\\))?");

  private Surface() {}

  /** Fails the test with every line of the list that does not hold. */
  public static void check(Path list) {
    List<String> faults = faults(list);
    if (!faults.isEmpty()) {
      throw new AssertionError(faults.size() + " faults:\n" + String.join("\n", faults));
    }
  }

  /** Returns each line of the list that does not hold, with the reason. */
  public static List<String> faults(Path list) {
    try {
      return faults(Files.readAllLines(list));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As {@link #faults(Path)}. */
  public static List<String> faults(List<String> lines) {
    List<String> faults = new ArrayList<>();
    if (lines.stream().allMatch(String::isBlank)) {
      faults.add("the list is empty");
    }
    for (String line : lines.stream().filter(line -> !line.isBlank()).toList()) {
      String[] columns = line.strip().split("\t");
      String fault;
      try {
        fault = fault(load(columns[0]), columns[1]);
      } catch (ClassNotFoundException e) {
        fault = "there is no class " + e.getMessage();
      }
      if (fault != null) {
        faults.add(columns[0] + ": " + columns[1] + ": " + fault);
      }
    }
    return faults;
  }

  private static String fault(Class<?> owner, String text) throws ClassNotFoundException {
    Matcher declaration = parse(DECLARATION, text);
    List<String> modifiers = List.of(declaration.group(1).split(" "));
    Matcher type = TYPE.matcher(declaration.group(3));
    if (type.matches()) {
      return typeFault(owner, modifiers, type);
    }
    Map<String, String> erasures = new HashMap<>();
    for (String variable : split(declaration.group(2))) {
      String[] parts = variable.split(" extends ");
      erasures.put(parts[0], parts.length > 1 ? parts[1] : Object.class.getName());
    }
    Matcher member = parse(MEMBER, declaration.group(3));
    String result = erasures.getOrDefault(member.group(1), member.group(1));
    List<String> parameters =
        member.group(3) == null
            ? null
            : split(member.group(3)).stream()
                .map(parameter -> parameter.split(" ")[0])
                .map(name -> erasures.getOrDefault(name, name))
                .toList();
    Integer actual = find(owner, result, member.group(2), parameters);
    return actual == null ? "it is missing" : modifierFault(modifiers, actual);
  }

  private static String typeFault(Class<?> owner, List<String> modifiers, Matcher type)
      throws ClassNotFoundException {
    if (owner.isInterface() != type.group(1).equals("interface")) {
      return "it is " + owner;
    }
    for (String supertypes : Arrays.asList(type.group(2), type.group(3))) {
      for (String name : split(supertypes)) {
        if (!load(name).isAssignableFrom(owner)) {
          return "it is not a " + name;
        }
      }
    }
    int implied = Modifier.STATIC | (owner.isInterface() ? Modifier.ABSTRACT : 0);
    return modifierFault(modifiers, owner.getModifiers() & ~implied);
  }

  /**
   * Returns the modifiers of a member, or null. A field has no parameters, a constructor no type.
   */
  private static Integer find(Class<?> owner, String type, String name, List<String> parameters) {
    if (type == null) {
      for (Constructor<?> constructor : owner.getDeclaredConstructors()) {
        if (names(declared(owner, constructor.getParameterTypes())).equals(parameters)) {
          return constructor.getModifiers();
        }
      }
      return null;
    }
    for (Field field : owner.getDeclaredFields()) {
      if (parameters == null && field.getName().equals(name)) {
        return field.getType().getTypeName().equals(type) ? field.getModifiers() : null;
      }
    }
    for (Method method : owner.getDeclaredMethods()) {
      if (method.getName().equals(name)
          && method.getReturnType().getTypeName().equals(type)
          && names(method.getParameterTypes()).equals(parameters)) {
        return method.getModifiers();
      }
    }
    return Stream.concat(Stream.ofNullable(owner.getSuperclass()), Stream.of(owner.getInterfaces()))
        .map(parent -> find(parent, type, name, parameters))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** Returns a constructor's parameters as in source, where an inner class hides its outer one. */
  static Class<?>[] declared(Class<?> owner, Class<?>[] parameters) {
    boolean isInner = owner.isMemberClass() && !Modifier.isStatic(owner.getModifiers());
    return Arrays.copyOfRange(parameters, isInner ? 1 : 0, parameters.length);
  }

  private static String modifierFault(List<String> listed, int actual) {
    boolean holds =
        (Modifier.isPublic(actual) || listed.contains("protected") && Modifier.isProtected(actual))
            && Modifier.isStatic(actual) == listed.contains("static")
            && Modifier.isAbstract(actual) == listed.contains("abstract")
            && (!Modifier.isFinal(actual) || listed.contains("final"));
    return holds ? null : "it is \"" + Modifier.toString(actual) + "\"";
  }

  private static List<String> names(Class<?>[] types) {
    return Stream.of(types).map(Class::getTypeName).toList();
  }

  private static List<String> split(String list) {
    return list == null || list.isEmpty() ? List.of() : List.of(list.split(", "));
  }

  private static Matcher parse(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.matches()) {
      throw new IllegalArgumentException("not a declaration: " + text);
    }
    return matcher;
  }

  private static Class<?> load(String name) throws ClassNotFoundException {
    return Class.forName(name, false, Surface.class.getClassLoader());
  }
}
