package mpi4j.internal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps the {@code Arena} behind a direct buffer open while MPI uses its memory, as the JDK's own
 * channels do: closing it meanwhile throws. Holds form chains, in which null is the empty one.
 */
final class ArenaHold {
  /** Whether this JVM has arenas, or the scopes that came before them. If not, nothing is spent. */
  static final boolean APPLIES = Runtime.version().feature() >= 19 || hasIncubator();

  private static final Set<ArenaHold> LIVE = ConcurrentHashMap.newKeySet();

  private final Object scope;

  /** What the JDK has returned for acquiring the scope, which is null from JDK 18 on. */
  private final Object token;

  private final ArenaHold next;

  /** Looked up at the first direct buffer. */
  private static final class Members {
    /** Every call asks for this, so it is a handle, which the compiler reduces to one load. */
    static final MethodHandle SEGMENT;

    static final Method SCOPE;
    static final Method ACQUIRE;
    static final Method RELEASE;

    static {
      int release = Runtime.version().feature();
      String scope =
          "jdk.internal.foreign." + (release >= 19 ? "MemorySessionImpl" : "ResourceScopeImpl");
      try {
        SEGMENT =
            MethodHandles.lookup()
                .unreflectGetter(Jdk.field("java.nio.Buffer", "segment"))
                .asType(MethodType.methodType(Object.class, Buffer.class));
        SCOPE = Jdk.method("java.nio.Buffer", release >= 19 ? "session" : "scope");
        ACQUIRE = Jdk.method(scope, release >= 18 ? "acquire0" : "acquire");
        RELEASE =
            release >= 18
                ? Jdk.method(scope, "release0")
                : Jdk.method(
                    scope, "release", Class.forName("jdk.incubator.foreign.ResourceScope$Handle"));
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("this JDK's buffers are not built as mpi4j expects", e);
      }
    }
  }

  private ArenaHold(Object scope, Object token, ArenaHold next) {
    this.scope = scope;
    this.token = token;
    this.next = next;
  }

  /** Asking the boot layer for a module that it lacks would take ten milliseconds. */
  private static boolean hasIncubator() {
    try {
      return Class.forName("jdk.incubator.foreign.ResourceScope", false, null) != null;
    } catch (ClassNotFoundException absent) {
      return false;
    }
  }

  /** Returns a chain with a hold for a call's argument in front, if that lies in an arena. */
  static ArenaHold add(ArenaHold chain, long owner, Object argument) {
    return APPLIES && argument instanceof Buffer buffer && hasSegment(buffer)
        ? acquire(chain, owner, buffer)
        : chain;
  }

  private static boolean hasSegment(Buffer buffer) {
    try {
      return (Object) Members.SEGMENT.invokeExact(buffer) != null;
    } catch (Throwable e) {
      throw Errors.rethrow(e);
    }
  }

  private static ArenaHold acquire(ArenaHold chain, long owner, Buffer buffer) {
    try {
      Object scope = Members.SCOPE.invoke(buffer);
      ArenaHold hold = new ArenaHold(scope, Members.ACQUIRE.invoke(scope), chain);
      LIVE.add(hold);
      return hold;
    } catch (InvocationTargetException e) {
      String reason = "the Arena of a buffer is closed, or belongs to another thread: ";
      throw Errors.raise(owner, ErrorClass.BUFFER, reason + e.getCause(), e.getCause());
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Ends the holds of a chain, unless they have been ended. */
  static void release(ArenaHold chain) {
    for (ArenaHold hold = chain; hold != null; hold = hold.next) {
      if (LIVE.remove(hold)) {
        hold.end();
      }
    }
  }

  /** Call once MPI has ended. */
  static void releaseAll() {
    for (ArenaHold hold : LIVE) {
      release(hold);
    }
  }

  /** Returns a request's last step, which may be null, with the release of this chain before it. */
  OnComplete after(OnComplete step) {
    return bytes -> {
      release(this);
      if (step != null) {
        step.run(bytes);
      }
    };
  }

  private void end() {
    try {
      Members.RELEASE.invoke(scope, token == null ? new Object[0] : new Object[] {token});
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
