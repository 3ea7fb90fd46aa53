package mpi4j.junit;

import java.util.Arrays;
import java.util.List;
import mpi4j.internal.Pinning;

/** The threads of a rank, and where they are. */
final class Stacks {
  private Stacks() {}

  /** Starts a thread of our own, which neither keeps the test from pinning nor shows in stacks. */
  static Thread startBystander(Runnable work) {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread thread = new Thread(root, work, "mpi4j-junit");
    thread.setDaemon(true);
    Pinning.disregard(thread);
    thread.start();
    return thread;
  }

  /** Returns the program's other threads. */
  static List<Thread> companions(Thread test) {
    ThreadGroup group = test.getThreadGroup();
    Thread[] threads = new Thread[2 * group.activeCount()];
    return Arrays.stream(threads, 0, group.enumerate(threads)).filter(it -> it != test).toList();
  }

  /** Returns the stacks of the test's thread and its companions, each line after a line break. */
  static String of(Thread test) {
    StringBuilder text = new StringBuilder();
    append(text, test);
    companions(test).forEach(thread -> append(text, thread));
    return text.toString();
  }

  private static void append(StringBuilder text, Thread thread) {
    StackTraceElement[] stack = thread.getStackTrace();
    if (Arrays.stream(stack)
        .anyMatch(
            it ->
                it.getClassName().equals(RankRun.class.getName())
                    && it.getMethodName().equals("reach"))) {
      text.append("\n  has finished, and waits for the other ranks");
      return;
    }
    text.append("\n  thread \"").append(thread.getName()).append('"');
    for (StackTraceElement frame : stack) {
      if (frame.getClassName().equals("org.junit.platform.commons.util.ReflectionUtils")) {
        break;
      }
      if (!frame.getClassName().contains(".reflect.")) {
        text.append("\n    at ").append(frame.toString().replaceFirst("^app//", ""));
      }
    }
  }
}
