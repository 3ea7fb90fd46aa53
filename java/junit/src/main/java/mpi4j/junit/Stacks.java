package mpi4j.junit;

import java.util.Arrays;
import java.util.List;

/** Shows where a rank is. */
final class Stacks {
  private Stacks() {}

  /** Returns the stack of the test's thread, and those of the threads that the test started. */
  static String of(Thread test) {
    StringBuilder text = new StringBuilder();
    append(text, test, test.getStackTrace());
    Thread.getAllStackTraces()
        .forEach(
            (thread, stack) -> {
              ThreadGroup group = thread.getThreadGroup();
              if (thread != test
                  && thread != Thread.currentThread()
                  && group != null
                  && test.getThreadGroup().parentOf(group)) {
                append(text, thread, stack);
              }
            });
    return text.toString();
  }

  private static void append(StringBuilder text, Thread thread, StackTraceElement[] stack) {
    if (Arrays.stream(stack).anyMatch(frame -> frame.getMethodName().equals("awaitOthers"))) {
      text.append("\n  has finished, and waits for the other ranks");
      return;
    }
    text.append("\n  thread \"").append(thread.getName()).append('"');
    List<StackTraceElement> frames = Arrays.asList(stack);
    for (StackTraceElement frame : frames) {
      if (frame.getClassName().equals("org.junit.platform.commons.util.ReflectionUtils")) {
        break;
      }
      if (!frame.getClassName().contains(".reflect.")) {
        text.append("\n    at ").append(frame);
      }
    }
  }
}
