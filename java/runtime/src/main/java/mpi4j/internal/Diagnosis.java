package mpi4j.internal;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Tells the engine what only the JVM knows of a job that may be stuck: its threads and lines. */
public final class Diagnosis {
  static {
    Bridge.bind(Diagnosis.class);
  }

  private static final Set<String> CLOSING = Set.of("close", "free", "Free", "Finalize");

  /** Where a thread sleeps until another wakes it, or its time is up. */
  private static final Set<String> SLEEPS =
      Set.of(
          "jdk.internal.misc.Unsafe.park",
          "java.lang.Object.wait",
          "java.lang.Object.wait0",
          "java.lang.ref.Reference.waitForReferencePendingList");

  /** Where a pool's worker waits for a task, and does nothing but end if its time is up. */
  private static final Set<String> AWAITS_TASK =
      Set.of(
          "java.util.concurrent.ForkJoinPool.awaitWork",
          "java.util.concurrent.ThreadPoolExecutor.getTask",
          "jdk.internal.ref.CleanerImpl.run");

  /** A part of the names of the queues whose tasks become due with time. */
  private static final String AWAITS_TIME = "Delay";

  /** The program's thread for which each of a pool's threads works, by the id of the latter. */
  private static final Map<Long, Thread> PRINCIPALS = new ConcurrentHashMap<>();

  private Diagnosis() {}

  /** Does work for one of the program's threads, whose call and line reports give for its waits. */
  public static void actFor(Thread principal, Runnable work) {
    PRINCIPALS.put(Thread.currentThread().getId(), principal);
    try {
      work.run();
    } finally {
      PRINCIPALS.remove(Thread.currentThread().getId());
    }
  }

  /** Notes that this thread begins or ends to run a pool's tasks, which may take any time. */
  public static native void noteTasks(boolean begins);

  /** Returns whether a thread runs a pool's task, and is not in an MPI call. */
  public static native boolean hasComputingTask();

  /** Returns the program's file and line of the last send or receive that this thread started. */
  static native String lastSite();

  static native void notePinsRegions(int mostLastingPins);

  private static native void addRethrown(long thread, Object collection);

  /** Returns the depth of the program's frame below the native method, its call and its line. */
  static String[] site() {
    StackTraceElement[] stack =
        StackWalker.getInstance(Option.SHOW_HIDDEN_FRAMES)
            .walk(
                frames ->
                    frames
                        .dropWhile(frame -> !frame.isNativeMethod())
                        .map(StackFrame::toStackTraceElement)
                        .toArray(StackTraceElement[]::new));
    Site site = Site.of(stack);
    return new String[] {Integer.toString(site.depth()), site.call(), site.place()};
  }

  /** Returns the fields of the engine's {@code Census}, with those of each thread in turn. */
  static String[] census(boolean allExceptions) {
    List<String> words = new ArrayList<>();
    Set<Long> bystanders = Pinning.bystanders();
    long main = Lifecycle.initThreadId();
    long fingerprint = 0;
    for (ThreadInfo thread : ManagementFactory.getThreadMXBean().dumpAllThreads(false, false)) {
      long id = thread.getThreadId();
      StackTraceElement[] stack = thread.getStackTrace();
      // The threads of the JVM itself run no Java code, or none of the program's.
      if (id == Thread.currentThread().getId() || bystanders.contains(id) || isStanding(thread)) {
        continue;
      }
      fingerprint += (31 * id + 1) * (thread.getWaitedCount() + thread.getBlockedCount() + 1);
      if (isIdle(thread)) {
        continue;
      }
      Site site = Site.of(stack);
      Thread principal = PRINCIPALS.get(id);
      if (principal != null && site.place().isEmpty()) {
        site = Site.of(principal.getStackTrace());
      }
      boolean isInside =
          stack.length > 0
              && stack[0].isNativeMethod()
              && stack[0].getClassName().startsWith("mpi4j.internal.");
      boolean isClosing = isInside && CLOSING.contains(site.call());
      words.addAll(
          List.of(
              Long.toString(id == main ? 0 : id),
              thread.getThreadName(),
              Boolean.toString(isInside),
              Boolean.toString(isClosing),
              site.call(),
              site.place(),
              isClosing || isInside && allExceptions ? exceptionOf(id) : ""));
    }
    if (Pinning.hasSignalHandler()) {
      words.addAll(List.of("-1", "a signal handler", "false", "false", "", "", ""));
    }
    words.add(0, Long.toString(fingerprint));
    return words.toArray(new String[0]);
  }

  private static boolean isStanding(ThreadInfo thread) {
    return Pinning.isStanding(thread.getThreadName())
        && Site.of(thread.getStackTrace()).place().isEmpty();
  }

  /** Returns whether a thread does nothing unless another wakes it. */
  private static boolean isIdle(ThreadInfo thread) {
    List<String> methods = new ArrayList<>();
    for (StackTraceElement frame : thread.getStackTrace()) {
      methods.add(frame.getClassName() + "." + frame.getMethodName());
    }
    // A carrier counts as waiting while its virtual thread runs.
    boolean sleeps = !methods.isEmpty() && SLEEPS.contains(methods.get(0));
    return switch (thread.getThreadState()) {
      case BLOCKED -> true;
      case WAITING -> sleeps;
      case TIMED_WAITING ->
          sleeps
              && methods.stream().anyMatch(AWAITS_TASK::contains)
              && methods.stream().noneMatch(method -> method.contains(AWAITS_TIME))
              && Site.of(thread.getStackTrace()).place().isEmpty();
      default -> false;
    };
  }

  /** Returns the trace of the exception from which a thread is unwinding, or nothing. */
  private static String exceptionOf(long thread) {
    List<Object> rethrown = new ArrayList<>();
    addRethrown(thread, rethrown);
    StringWriter traces = new StringWriter();
    for (Object object : rethrown) {
      if (object instanceof Throwable exception) {
        exception.printStackTrace(new PrintWriter(traces));
      }
    }
    return traces.toString();
  }
}
