package mpi4j;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** Binds the chapters' native methods, and takes the bridge's calls up into Java. */
final class Bridge {
  private Bridge() {}

  static native void start(boolean mpiJava, boolean checkTypes);

  private static native void bind(Class<?> chapter, String name, String[] methods);

  /**
   * Loads the libraries if need be, and binds a class's natives. It fails unless both sides agree.
   */
  static void bind(Class<?> chapter) {
    Loader.load();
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

  static boolean mayPin() {
    return Pinning.isSafe();
  }

  static Object track(long handle) {
    return Handles.kind(handle) == Handles.DATATYPE ? new Type(handle) : new Members(handle);
  }
}
