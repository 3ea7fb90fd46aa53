package mpi4j.internal;

import java.util.List;

/**
 * Where a thread is, in the program's terms.
 *
 * @param call the method of ours that the program has called, or nothing
 * @param place the program's file and line, or nothing
 * @param depth the index of that frame in the stack, or its length
 */
record Site(String call, String place, int depth) {
  private static final List<String> OUR_PACKAGES =
      List.of("mpi4j.internal.", "mpi4j.grid.", "mpi4j.topology.", "mpi4j.typed.", "mpi4j.pool.");

  /** Reads a stack, innermost frame first. */
  static Site of(StackTraceElement[] stack) {
    String call = "";
    for (int depth = 0; depth < stack.length; depth++) {
      StackTraceElement frame = stack[depth];
      String owner = frame.getClassName();
      if (isOurs(owner)) {
        call = owner.startsWith("mpi4j.internal.") ? call : nameOf(frame);
      } else if (!isTheJdks(frame) && !owner.contains("$$Lambda")) {
        String file = frame.getFileName() == null ? owner : frame.getFileName();
        int line = frame.getLineNumber();
        return new Site(
            call, line < 0 ? file + " " + frame.getMethodName() : file + ":" + line, depth);
      }
    }
    return new Site(call, "", stack.length);
  }

  /** Returns the name of a method, or that of a constructor with {@code new}. */
  static String nameOf(StackTraceElement frame) {
    String owner = frame.getClassName();
    String method = frame.getMethodName();
    return method.equals("<init>") ? "new " + owner.substring(owner.lastIndexOf('.') + 1) : method;
  }

  /**
   * Returns whether a class is the API's. Some programs put classes of their own in package mpi.
   */
  static boolean isApi(String name) {
    Class<?> api = Api.current().getClass();
    try {
      return name.startsWith("mpi.")
          && Class.forName(name, false, api.getClassLoader()).getProtectionDomain()
              == api.getProtectionDomain();
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  /** Returns whether a class has calls whose errors are those of the API, and bear their names. */
  static boolean raisesErrors(String name) {
    return name.startsWith("mpi4j.typed.") || name.startsWith("mpi4j.pool.") || isApi(name);
  }

  private static boolean isOurs(String name) {
    for (String prefix : OUR_PACKAGES) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return isApi(name);
  }

  private static boolean isTheJdks(StackTraceElement frame) {
    String module = frame.getModuleName();
    return module != null && (module.startsWith("java.") || module.startsWith("jdk."));
  }
}
