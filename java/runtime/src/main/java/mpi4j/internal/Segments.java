package mpi4j.internal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;

/**
 * The facts of a {@code MemorySegment}, which the JDK that this is compiled for lacks. The compiler
 * reduces each handle to the method behind it.
 */
final class Segments {
  /** The class of all segments, or null before JDK 22. */
  private static final Class<?> TYPE = Runtime.version().feature() >= 22 ? findType() : null;

  /** Looked up at the first segment. */
  private static final class Members {
    static final MethodHandle BYTES;
    static final MethodHandle ADDRESS;
    static final MethodHandle IS_READ_ONLY;
    static final MethodHandle SCOPE;

    /** {@code heapBase} would hide the array of a read-only segment. */
    static final MethodHandle ARRAY;

    static {
      try {
        BYTES = handle(Jdk.method(TYPE.getName(), "byteSize"), long.class);
        ADDRESS = handle(TYPE.getMethod("address"), long.class);
        IS_READ_ONLY = handle(Jdk.method(TYPE.getName(), "isReadOnly"), boolean.class);
        SCOPE = handle(Jdk.method(TYPE.getName(), "sessionImpl"), Object.class);
        ARRAY = handle(Jdk.method(TYPE.getName(), "unsafeGetBase"), Object.class);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("this JDK's segments are not built as mpi4j expects", e);
      }
    }

    private static MethodHandle handle(Method method, Class<?> result)
        throws IllegalAccessException {
      return MethodHandles.lookup()
          .unreflect(method)
          .asType(MethodType.methodType(result, Object.class));
    }
  }

  private Segments() {}

  private static Class<?> findType() {
    try {
      return Class.forName("jdk.internal.foreign.AbstractMemorySegmentImpl", false, null);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("this JDK's segments are not built as mpi4j expects", e);
    }
  }

  static boolean isSegment(Object buf) {
    return TYPE != null && TYPE.isInstance(buf);
  }

  static long bytes(Object segment) {
    try {
      return (long) Members.BYTES.invokeExact(segment);
    } catch (Throwable e) {
      throw Errors.rethrow(e);
    }
  }

  /** Returns the address of native memory, or the byte at which a segment starts in its array. */
  static long address(Object segment) {
    try {
      return (long) Members.ADDRESS.invokeExact(segment);
    } catch (Throwable e) {
      throw Errors.rethrow(e);
    }
  }

  static boolean isReadOnly(Object segment) {
    try {
      return (boolean) Members.IS_READ_ONLY.invokeExact(segment);
    } catch (Throwable e) {
      throw Errors.rethrow(e);
    }
  }

  /** Returns the array of a heap segment, or null. */
  static Object array(Object segment) {
    try {
      return (Object) Members.ARRAY.invokeExact(segment);
    } catch (Throwable e) {
      throw Errors.rethrow(e);
    }
  }

  static Object scope(Object segment) {
    try {
      return (Object) Members.SCOPE.invokeExact(segment);
    } catch (Throwable e) {
      throw Errors.rethrow(e);
    }
  }
}
