package mpi4j.pool;

import java.io.Serializable;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import mpi4j.internal.Jdk;

/**
 * What the JVM has made of a lambda or a method reference.
 *
 * @param target the class, name and descriptor of the method that it calls, with blanks between
 * @param captures the fields that hold that method's first arguments
 */
record LambdaClass(String target, Field[] captures) {
  private static final String CONSTRUCTOR = "<init>";

  /** Each is filled from the first lambda of its class. */
  private static final ClassValue<AtomicReference<Optional<LambdaClass>>> KNOWN =
      new ClassValue<>() {
        @Override
        protected AtomicReference<Optional<LambdaClass>> computeValue(Class<?> type) {
          return new AtomicReference<>();
        }
      };

  /** Returns null for what is no lambda, or is not built as expected. That is left to Java. */
  static LambdaClass of(Object task) {
    Class<?> type = task.getClass();
    if (!type.isHidden() || !type.isSynthetic()) {
      return null;
    }
    AtomicReference<Optional<LambdaClass>> known = KNOWN.get(type);
    if (known.get() == null) {
      known.set(examine(task));
    }
    return known.get().orElse(null);
  }

  /** Returns the method or constructor of a target, made accessible. */
  static Executable find(String target, ClassLoader loader) throws ReflectiveOperationException {
    String[] words = target.split(" ");
    Class<?> owner;
    try {
      owner = Class.forName(words[0], false, loader);
    } catch (ClassNotFoundException e) {
      owner = Class.forName(words[0], false, Thread.currentThread().getContextClassLoader());
    }
    Class<?>[] parameters =
        MethodType.fromMethodDescriptorString(words[2], owner.getClassLoader()).parameterArray();
    return Jdk.opened(
        words[1].equals(CONSTRUCTOR)
            ? owner.getDeclaredConstructor(parameters)
            : owner.getDeclaredMethod(words[1], parameters));
  }

  private static Optional<LambdaClass> examine(Object lambda) {
    Class<?> type = lambda.getClass();
    try {
      Field[] captures = new Field[type.getDeclaredFields().length];
      for (int i = 0; i < captures.length; i++) {
        captures[i] = Jdk.opened(type.getDeclaredField("arg$" + (i + 1)));
      }
      String target = lambda instanceof Serializable ? declaredBy(lambda) : calledBy(type);
      // Other languages allow blanks in names.
      return Optional.of(new LambdaClass(target, captures))
          .filter(any -> target.split(" ").length == 3);
    } catch (ReflectiveOperationException | RuntimeException unexpected) {
      return Optional.empty();
    }
  }

  private static String declaredBy(Object lambda) throws ReflectiveOperationException {
    Method replace = Jdk.opened(lambda.getClass().getDeclaredMethod("writeReplace"));
    SerializedLambda form = (SerializedLambda) replace.invoke(lambda);
    String owner = form.getImplClass().replace('/', '.');
    return owner + " " + form.getImplMethodName() + " " + form.getImplMethodSignature();
  }

  /**
   * A lambda's class calls, in this order: Object's constructor, a method that unboxes its
   * argument, its target, and a method that boxes the result. The second and last may be missing.
   */
  private static String calledBy(Class<?> lambda) throws ReflectiveOperationException {
    List<Executable> calls = callsOf(lambda);
    int last = calls.size() - 1;
    boolean boxes = last > 0 && boxes(calls.get(last), calls.get(last - 1));
    Executable target = calls.get(boxes ? last - 1 : last);
    if (Modifier.isNative(target.getModifiers()) && target.isVarArgs()) {
      throw new NoSuchMethodException("it calls its target through a method handle");
    }
    String name = target instanceof Method ? target.getName() : CONSTRUCTOR;
    MethodType type = MethodType.methodType(void.class, target.getParameterTypes());
    return target.getDeclaringClass().getName() + " " + name + " " + type.descriptorString();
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
