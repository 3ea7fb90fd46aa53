package mpi;

import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import mpi4j.internal.Environment;
import mpi4j.internal.Errors;
import mpi4j.internal.Lifecycle;

/** Hints: keys and values, in the order in which the keys were first set. */
public final class Info implements Freeable, Cloneable, AutoCloseable {
  private Map<String, String> entries;

  /** Makes an empty one ({@code MPI_Info_create}). */
  public Info() throws MPIException {
    this(new String[0]);
    Lifecycle.ensureRunning();
  }

  /** Takes keys and values in turn. Null makes a null object. */
  Info(String[] hints) {
    entries = hints == null ? null : toMap(hints);
  }

  /** Returns keys and values in turn, or null for no hints. */
  static String[] entries(Info info) {
    return info == null || info.isNull() ? null : info.toArray();
  }

  /** Sets a key's value ({@code MPI_Info_set}). */
  public synchronized void set(String key, String value) throws MPIException {
    entries().put(checkKey(key), check("value", value, MPI.MAX_INFO_VAL, MPI.ERR_INFO_VALUE));
  }

  /** Returns a key's value, or null ({@code MPI_Info_get}). */
  public synchronized String get(String key) throws MPIException {
    return entries().get(checkKey(key));
  }

  /** Removes a key, which must be there ({@code MPI_Info_delete}). */
  public synchronized void delete(String key) throws MPIException {
    if (entries().remove(checkKey(key)) == null) {
      throw Errors.raise(MPI.ERR_INFO_NOKEY, "there is no key \"" + key + "\"");
    }
  }

  /** Returns the number of keys ({@code MPI_Info_get_nkeys}). */
  public synchronized int size() throws MPIException {
    return entries().size();
  }

  /** Returns key number {@code i}, from 0 ({@code MPI_Info_get_nthkey}). */
  public synchronized String getKey(int i) throws MPIException {
    if (i < 0 || i >= size()) {
      throw Errors.raise(
          i < 0 ? MPI.ERR_ARG : MPI.ERR_INFO_KEY, "there is no key " + i + " among " + size());
    }
    return List.copyOf(entries.keySet()).get(i);
  }

  /** Returns a copy ({@code MPI_Info_dup}). */
  public Info dup() throws MPIException {
    return new Info(toArray());
  }

  /** Acts as {@link #dup}. */
  @Override
  public Info clone() {
    return dup();
  }

  /** Makes this null ({@code MPI_Info_free}). */
  @Override
  public synchronized void free() throws MPIException {
    entries();
    if (this == MPI.INFO_ENV) {
      throw Errors.raise(MPI.ERR_INFO, "INFO_ENV cannot be freed");
    }
    entries = null;
  }

  /** Frees this, unless it is null. */
  @Override
  public void close() throws MPIException {
    if (!isNull()) {
      free();
    }
  }

  /** Returns whether this has been freed, or is {@link MPI#INFO_NULL}. */
  public synchronized boolean isNull() {
    return entries == null && this != MPI.INFO_ENV;
  }

  private synchronized String[] toArray() {
    return entries().entrySet().stream()
        .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
        .toArray(String[]::new);
  }

  private Map<String, String> entries() {
    Lifecycle.ensureRunning();
    if (isNull()) {
      throw Errors.raise(MPI.ERR_INFO, "the info is INFO_NULL or has been freed");
    } else if (entries == null) {
      entries = toMap(Environment.environmentInfo());
    }
    return entries;
  }

  private static Map<String, String> toMap(String[] hints) {
    Map<String, String> map = new LinkedHashMap<>();
    for (int i = 0; i < hints.length; i += 2) {
      map.put(hints[i], hints[i + 1]);
    }
    return map;
  }

  private static String checkKey(String key) {
    return check("key", key, MPI.MAX_INFO_KEY, MPI.ERR_INFO_KEY);
  }

  /** The limits are those that every library accepts. They count C's final NUL. */
  private static String check(String what, String text, int limit, int errorClass) {
    if (text == null) {
      throw Errors.raise(errorClass, "the " + what + " is null");
    }
    int bytes = text.getBytes(StandardCharsets.UTF_8).length;
    if (bytes == 0 || bytes >= limit) {
      throw Errors.raise(
          errorClass, "the " + what + " has " + bytes + " bytes, not 1 to " + (limit - 1));
    }
    return text;
  }
}
