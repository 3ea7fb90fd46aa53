package mpi4j.internal;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Reaches the few facts of the JDK that it has no public interface for. */
public final class Jdk {
  static {
    Bridge.bind(Jdk.class);
  }

  private Jdk() {}

  /** Returns a field of one of its classes, made accessible. */
  public static Field field(String owner, String name) throws ReflectiveOperationException {
    return opened(Class.forName(owner, false, null).getDeclaredField(name));
  }

  static Method method(String owner, String name, Class<?>... parameters)
      throws ReflectiveOperationException {
    return opened(Class.forName(owner, false, null).getDeclaredMethod(name, parameters));
  }

  /** Returns a member, made accessible whether or not its module is open. */
  public static <T extends AccessibleObject> T opened(T member) {
    open(member);
    return member;
  }

  private static native void open(Object member);
}
