package mpi4j.pool;

import java.io.Serializable;
import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi4j.internal.Jdk;

/**
 * A lambda that is not {@code Serializable}, as the method that it calls and the values that it has
 * captured. The compiler makes such lambdas for the JDK's own signatures, as of {@code invokeAll}.
 *
 * @param owner the class of the method
 * @param name the method's name, or null for a constructor
 * @param parameters its parameters' types
 * @param captured the first arguments, among which a receiver counts
 */
record Closure(Class<?> owner, String name, Class<?>[] parameters, Object[] captured)
    implements Serializable {
  private record Shape(Executable target, Field[] captures) {}

  /** Null for a class whose shape cannot be told. Serialization then refuses it by its name. */
  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> lambda) {
          try {
            return shapeOf(lambda);
          } catch (ReflectiveOperationException | RuntimeException unknown) {
            return null;
          }
        }
      };

  /** Returns the closure of such a lambda, and any other task as it is. */
  static Object serializable(Object task) {
    Class<?> type = task.getClass();
    boolean isLambda = type.isHidden() && type.isSynthetic();
    Shape shape = isLambda && !(task instanceof Serializable) ? SHAPES.get(type) : null;
    if (shape == null) {
      return task;
    }
    Object[] captured = new Object[shape.captures.length];
    for (int i = 0; i < captured.length; i++) {
      Field capture = shape.captures[i];
      captured[i] = Failure.unchecked(() -> capture.get(task));
    }
    Executable target = shape.target;
    String name = target instanceof Method ? target.getName() : null;
    return new Closure(target.getDeclaringClass(), name, target.getParameterTypes(), captured);
  }

  /** Calls the lambda, and throws what that throws. */
  Object invoke(Object... arguments) throws Exception {
    Object[] all = Arrays.copyOf(captured, captured.length + arguments.length);
    System.arraycopy(arguments, 0, all, captured.length, arguments.length);
    try {
      if (name == null) {
        return Jdk.opened(owner.getDeclaredConstructor(parameters)).newInstance(all);
      }
      Method method = Jdk.opened(owner.getDeclaredMethod(name, parameters));
      return Modifier.isStatic(method.getModifiers())
          ? method.invoke(null, all)
          : method.invoke(all[0], Arrays.copyOfRange(all, 1, all.length));
    } catch (InvocationTargetException wrapper) {
      if (wrapper.getCause() instanceof Error error) {
        throw error;
      }
      throw wrapper.getCause() instanceof Exception exception ? exception : wrapper;
    }
  }

  /**
   * A lambda's class calls, in this order: Object's constructor, a method that unboxes its
   * argument, its target, and a method that boxes the result. The second and last may be missing.
   */
  private static Shape shapeOf(Class<?> lambda) throws ReflectiveOperationException {
    List<Executable> calls = callsOf(lambda);
    int last = calls.size() - 1;
    boolean boxes = last > 0 && boxes(calls.get(last), calls.get(last - 1));
    Executable target = calls.get(boxes ? last - 1 : last);
    if (Modifier.isNative(target.getModifiers()) && target.isVarArgs()) {
      // It calls its target through a method handle.
      return null;
    }
    Field[] captures = new Field[lambda.getDeclaredFields().length];
    for (int i = 0; i < captures.length; i++) {
      captures[i] = Jdk.opened(lambda.getDeclaredField("arg$" + (i + 1)));
    }
    return new Shape(target, captures);
  }

  private static boolean boxes(Executable call, Executable before) {
    if (!(before instanceof Method method) || !method.getReturnType().isPrimitive()) {
      return false;
    }
    MethodType type = MethodType.methodType(method.getReturnType());
    return call.getDeclaringClass() == type.wrap().returnType()
        && Arrays.equals(call.getParameterTypes(), new Class<?>[] {type.returnType()});
  }

  /** Returns the methods and constructors that a class names, in the order of first use. */
  private static List<Executable> callsOf(Class<?> type) throws ReflectiveOperationException {
    Object pool = Jdk.opened(Class.class.getDeclaredMethod("getConstantPool")).invoke(type);
    Method tagAt = Jdk.opened(pool.getClass().getMethod("getTagAt", int.class));
    Method methodAt = Jdk.opened(pool.getClass().getMethod("getMethodAt", int.class));
    int size = (Integer) Jdk.opened(pool.getClass().getMethod("getSize")).invoke(pool);
    List<Executable> calls = new ArrayList<>();
    for (int i = 1; i < size; i++) {
      if (tagAt.invoke(pool, i).toString().endsWith("METHODREF")) {
        calls.add((Executable) methodAt.invoke(pool, i));
      }
    }
    return calls;
  }
}
