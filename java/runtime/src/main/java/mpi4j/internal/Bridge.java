package mpi4j.internal;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Binds the chapters' native methods, and takes the bridge's calls up into Java. */
public final class Bridge {
  private Bridge() {}

  static native void start(boolean mpiJava, boolean checkTypes);

  private static native void bind(Class<?> chapter, String name, String[] methods);

  /**
   * Loads the libraries if need be, and binds a class's natives. It fails unless both sides agree.
   */
  public static void bind(Class<?> chapter) {
    Library.load();
    List<String> natives = new ArrayList<>();
    for (Method method : chapter.getDeclaredMethods()) {
      if (Modifier.isNative(method.getModifiers())) {
        natives.add(method.getName());
      }
    }
    bind(chapter, chapter.getSimpleName(), natives.toArray(new String[0]));
  }

  static void fail(long owner, int errorClass, String message) {
    throw Errors.raise(owner, errorClass, message, null);
  }

  static byte pinScope() {
    return (byte) Pinning.scope();
  }

  static String[] site() {
    return Diagnosis.site();
  }

  static String[] threadName() {
    return new String[] {Thread.currentThread().getName()};
  }

  static String[] census(boolean allExceptions) {
    return Diagnosis.census(allExceptions);
  }

  /** Copies between native memory and an array from an index on. JNI would take twice as long. */
  static byte copy(Object array, int index, ByteBuffer memory, boolean stores) {
    int count = memory.capacity() >> Storage.shift(Storage.shape(array));
    if (stores) {
      new Elements(memory).store(0, array, index, count);
    } else {
      new Elements(memory).load(0, array, index, count);
    }
    return 0;
  }
}
