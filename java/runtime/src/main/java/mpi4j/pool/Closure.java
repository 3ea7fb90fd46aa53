package mpi4j.pool;

import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/**
 * A lambda as it travels. Java serialization takes several times as long for one, and refuses those
 * that the compiler makes for the JDK's own signatures, as of {@code invokeAll}.
 *
 * @param target the method that it calls, as {@link LambdaClass} names that
 * @param captured the first arguments, among which a receiver counts
 */
record Closure(String target, Object[] captured) implements Serializable {
  /** A closure on a worker. */
  record Bound(Executable target, Object[] captured) {
    /** Calls the lambda, and throws what that throws. */
    Object invoke(Object... arguments) throws Exception {
      Object[] all = Arrays.copyOf(captured, captured.length + arguments.length);
      System.arraycopy(arguments, 0, all, captured.length, arguments.length);
      try {
        if (target instanceof Method method) {
          return Modifier.isStatic(method.getModifiers())
              ? method.invoke(null, all)
              : method.invoke(all[0], Arrays.copyOfRange(all, 1, all.length));
        }
        return ((Constructor<?>) target).newInstance(all);
      } catch (InvocationTargetException wrapper) {
        if (wrapper.getCause() instanceof Error error) {
          throw error;
        }
        throw wrapper.getCause() instanceof Exception exception ? exception : wrapper;
      }
    }
  }

  /** Returns the closure of a lambda, and any other task as it is. */
  static Object of(Object task) {
    LambdaClass lambda = LambdaClass.of(task);
    if (lambda == null) {
      return task;
    }
    Field[] fields = lambda.captures();
    Object[] captured = new Object[fields.length];
    try {
      for (int i = 0; i < fields.length; i++) {
        captured[i] = fields[i].get(task);
      }
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("the fields have been opened", e);
    }
    return new Closure(lambda.target(), captured);
  }
}
