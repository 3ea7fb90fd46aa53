package mpi4j.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Starting other processes, and connecting to them. An info is keys and values in turn, or null.
 */
public final class Processes {
  static {
    Bridge.bind(Processes.class);
  }

  private static final int SUCCESS = 0;
  private static final String[] NONE = {};

  private Processes() {}

  /**
   * {@code MPI_Comm_spawn_multiple}. Only the root's commands matter. {@code arguments}, its rows
   * and {@code codes} may be null.
   */
  public static long spawn(
      long comm,
      String[] commands,
      String[][] arguments,
      int[] processes,
      String[][] info,
      int root,
      int[] codes) {
    String refusal = refusal(commands, arguments, processes, info);
    int[] shapes = new int[refusal.isEmpty() ? 3 * commands.length : 0];
    List<String> strings = new ArrayList<>();
    for (int i = 0; i < shapes.length / 3; i++) {
      String[] words = row(arguments, i);
      shapes[3 * i] = processes[i];
      shapes[3 * i + 1] = 1 + words.length;
      shapes[3 * i + 2] = row(info, i).length;
      strings.add(commands[i]);
      Collections.addAll(strings, words);
      Collections.addAll(strings, row(info, i));
    }
    int room = codes == null ? -1 : codes.length;
    long children;
    try {
      children =
          Blocking.call(() -> spawn0(comm, root, shapes, strings.toArray(NONE), room, refusal));
    } catch (RuntimeException e) {
      fill(codes, room, ErrorClass.SPAWN);
      throw e;
    }
    fill(codes, Communicators.remoteSize(children), SUCCESS);
    return children;
  }

  /** {@code MPI_Comm_accept}. Only the root needs the port. */
  public static long accept(long comm, String port, String[] info, int root) {
    return Blocking.call(() -> accept0(comm, port == null ? "" : port, info, root));
  }

  /** {@code MPI_Comm_connect}. Only the root needs the port. */
  public static long connect(long comm, String port, String[] info, int root) {
    return Blocking.call(() -> connect0(comm, port == null ? "" : port, info, root));
  }

  /** {@code MPI_Comm_disconnect}. */
  public static void disconnect(long comm) {
    Lifecycle.ensureRunning();
    Outstanding.testAll();
    for (Request request : Outstanding.allUnfinished()) {
      // The program has nothing with which it could wait for these.
      if (request.owner == comm && request.isCopy) {
        Completion.await(request);
      }
    }
    try {
      Blocking.run(() -> disconnect0(comm));
    } finally {
      Communicators.forget(comm);
    }
  }

  /** {@code MPI_Comm_get_parent}, or {@link Handles#NULL}. */
  public static native long parent();

  /** {@code MPI_Open_port}. */
  public static native String openPort(String[] info);

  /** {@code MPI_Close_port}. */
  public static native void closePort(String port);

  /** {@code MPI_Publish_name}, or {@code MPI_Unpublish_name}. */
  public static native void publish(String service, String[] info, String port, boolean publishes);

  /** {@code MPI_Lookup_name}. */
  public static String lookup(String service, String[] info) {
    return Blocking.call(() -> lookup0(service, info));
  }

  /** Returns what is wrong with the arguments, should this rank be the root, or else nothing. */
  private static String refusal(
      String[] commands, String[][] arguments, int[] processes, String[][] info) {
    if (commands == null || Arrays.asList(commands).contains(null)) {
      return "a command is null";
    } else if (processes == null || processes.length < commands.length) {
      return "maxprocs needs an entry for each of " + commands.length + " commands";
    } else if (info == null || info.length < commands.length) {
      return "info needs an entry for each of " + commands.length + " commands";
    } else if (arguments != null && arguments.length < commands.length) {
      return "argv needs an entry for each of " + commands.length + " commands";
    }
    for (int i = 0; i < commands.length; i++) {
      if (Arrays.asList(row(arguments, i)).contains(null)) {
        return "an argument of " + commands[i] + " is null";
      }
    }
    return "";
  }

  private static String[] row(String[][] rows, int index) {
    return rows == null || rows[index] == null ? NONE : rows[index];
  }

  private static void fill(int[] codes, int count, int code) {
    if (codes != null) {
      Arrays.fill(codes, 0, Math.min(count, codes.length), code);
    }
  }

  private static native long spawn0(
      long comm, int root, int[] shapes, String[] strings, int room, String refusal);

  private static native long accept0(long comm, String port, String[] info, int root);

  private static native long connect0(long comm, String port, String[] info, int root);

  private static native void disconnect0(long comm);

  private static native String lookup0(String service, String[] info);
}
