package mpi4j.internal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.nio.Buffer;

/**
 * Keeps the {@code Arena} behind a segment or a direct buffer open while MPI uses its memory, as
 * the JDK's own channels do: closing it meanwhile throws. Holds form chains, in which null is the
 * empty one.
 */
final class ArenaHold {
  /** Whether this JVM has arenas, or the scopes that came before them. If not, nothing is spent. */
  static final boolean APPLIES = Runtime.version().feature() >= 19 || hasIncubator();

  /** The head of a ring of the holds that have outlasted their call. Its lock guards the ring. */
  private static final ArenaHold LASTING = new ArenaHold(null, null, null);

  static {
    LASTING.earlier = LASTING;
    LASTING.later = LASTING;
  }

  private final Object scope;

  /** What the JDK has returned for acquiring the scope, which is null from JDK 18 on. */
  private final Object token;

  private final ArenaHold next;

  /** Whether it has joined the ring, after which any thread may end it. */
  private boolean isLasting;

  // Its neighbours in the ring, or null.
  private ArenaHold earlier;
  private ArenaHold later;

  /** Looked up at the first direct buffer. The compiler reduces a handle to what is behind it. */
  private static final class Buffers {
    static final MethodHandle SEGMENT;

    static {
      try {
        SEGMENT =
            MethodHandles.lookup()
                .unreflectGetter(Jdk.field("java.nio.Buffer", "segment"))
                .asType(MethodType.methodType(Object.class, Buffer.class));
      } catch (ReflectiveOperationException e) {
        throw unexpected(e);
      }
    }
  }

  /** Looked up at the first memory of an arena. */
  private static final class Scopes {
    static final MethodHandle OF_BUFFER;
    static final MethodHandle ACQUIRE;
    static final MethodHandle RELEASE;

    static {
      int release = Runtime.version().feature();
      String scope =
          "jdk.internal.foreign." + (release >= 19 ? "MemorySessionImpl" : "ResourceScopeImpl");
      try {
        OF_BUFFER = handle(Jdk.method("java.nio.Buffer", release >= 19 ? "session" : "scope"));
        ACQUIRE = handle(Jdk.method(scope, release >= 18 ? "acquire0" : "acquire"));
        String token = "jdk.incubator.foreign.ResourceScope$Handle";
        MethodHandle ending =
            release >= 18
                ? MethodHandles.dropArguments(
                    handle(Jdk.method(scope, "release0")), 1, Object.class)
                : handle(Jdk.method(scope, "release", Class.forName(token)));
        RELEASE = ending.asType(ending.type().changeReturnType(void.class));
      } catch (ReflectiveOperationException e) {
        throw unexpected(e);
      }
    }

    /** Its parameters and its result are objects. */
    private static MethodHandle handle(Method method) throws IllegalAccessException {
      MethodHandle handle = MethodHandles.lookup().unreflect(method);
      return handle.asType(handle.type().generic());
    }
  }

  private ArenaHold(Object scope, Object token, ArenaHold next) {
    this.scope = scope;
    this.token = token;
    this.next = next;
  }

  private static IllegalStateException unexpected(ReflectiveOperationException cause) {
    return new IllegalStateException("this JDK's buffers are not built as mpi4j expects", cause);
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
    Object scope = APPLIES && argument != null ? scopeOf(argument) : null;
    if (scope == null) {
      return chain;
    }
    try {
      return new ArenaHold(scope, (Object) Scopes.ACQUIRE.invokeExact(scope), chain);
    } catch (RuntimeException e) {
      String reason = "the Arena of a buffer is closed, or belongs to another thread: ";
      throw Errors.raise(owner, ErrorClass.BUFFER, reason + e, e);
    } catch (Throwable e) {
      throw Errors.rethrow(e);
    }
  }

  private static Object scopeOf(Object argument) {
    if (!(argument instanceof Buffer buffer)) {
      return Storage.isSegment(argument) ? Segments.scope(argument) : null;
    }
    try {
      boolean hasSegment = (Object) Buffers.SEGMENT.invokeExact(buffer) != null;
      return hasSegment ? (Object) Scopes.OF_BUFFER.invokeExact((Object) buffer) : null;
    } catch (Throwable e) {
      throw Errors.rethrow(e);
    }
  }

  /** Returns a chain that is about to outlast its call, and so ends with MPI at the latest. */
  static ArenaHold keep(ArenaHold chain) {
    for (ArenaHold hold = chain; hold != null; hold = hold.next) {
      synchronized (LASTING) {
        hold.isLasting = true;
        hold.earlier = LASTING;
        hold.later = LASTING.later;
        hold.later.earlier = hold;
        LASTING.later = hold;
      }
    }
    return chain;
  }

  /** Ends the holds of a chain. Those that were kept may have been ended before. */
  static void release(ArenaHold chain) {
    for (ArenaHold hold = chain; hold != null; hold = hold.next) {
      if (!hold.isLasting || hold.leaveRing()) {
        hold.end();
      }
    }
  }

  /** Call once MPI has ended. */
  static void releaseAll() {
    synchronized (LASTING) {
      while (LASTING.later != LASTING) {
        release(LASTING.later);
      }
    }
  }

  /** Returns a request's last step, which may be null, with the release of this chain before it. */
  OnComplete after(OnComplete step) {
    keep(this);
    return bytes -> {
      release(this);
      if (step != null) {
        step.run(bytes);
      }
    };
  }

  boolean isOnSameArenaAs(ArenaHold other) {
    return scope == other.scope;
  }

  private boolean leaveRing() {
    synchronized (LASTING) {
      if (later == null) {
        return false;
      }
      earlier.later = later;
      later.earlier = earlier;
      earlier = null;
      later = null;
      return true;
    }
  }

  private void end() {
    try {
      Scopes.RELEASE.invokeExact(scope, token);
    } catch (Throwable e) {
      throw Errors.rethrow(e);
    }
  }
}
