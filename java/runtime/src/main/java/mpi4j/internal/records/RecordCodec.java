package mpi4j.internal.records;

import static java.lang.invoke.MethodHandles.dropArguments;
import static java.lang.invoke.MethodHandles.explicitCastArguments;
import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.filterReturnValue;
import static java.lang.invoke.MethodHandles.foldArguments;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodType.methodType;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import mpi4j.internal.Errors;
import mpi4j.internal.Jdk;
import mpi4j.internal.records.RecordLayout.Member;

/**
 * Copies plain records to and from a buffer of native order. Each way is one method handle, which
 * the JVM compiles as it would the same code written out. Like serialization, it reads a record's
 * fields and not its accessors, and makes a record with its canonical constructor.
 */
public final class RecordCodec {
  /** A record that has no bytes, or bytes that are no record. */
  public static final class Unfit extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    Unfit(String message) {
      super(message);
    }
  }

  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
  private static final MethodType WRITE =
      methodType(void.class, ByteBuffer.class, int.class, Object.class);
  private static final MethodType READ = methodType(Object.class, ByteBuffer.class, int.class);

  /** The methods of {@link Steps}, by name. */
  private static final Map<String, MethodHandle> STEPS = steps();

  private final MethodHandle writer;
  private final MethodHandle reader;
  private final Loops loops;

  RecordCodec(RecordLayout layout) {
    try {
      writer = writer(layout);
      reader = reader(layout);
      loops = Loops.of(writer, reader, layout.size());
    } catch (IOException | ReflectiveOperationException e) {
      throw new IllegalStateException("cannot make the codec of " + layout.type().getName(), e);
    }
  }

  /** Writes some records, none of which is null, from a byte on. Their padding is zero. */
  public void write(Object[] records, int first, int count, ByteBuffer out, int at) {
    try {
      loops.write(records, first, count, out, at);
    } catch (Throwable e) {
      throw Errors.rethrow(e);
    }
  }

  /** The reverse of {@link #write}. It throws what a constructor throws. */
  public void read(Object[] records, int first, int count, ByteBuffer in, int at) {
    try {
      loops.read(records, first, count, in, at);
    } catch (Throwable e) {
      throw Errors.rethrow(e);
    }
  }

  private static MethodHandle writer(RecordLayout layout) throws ReflectiveOperationException {
    MethodHandle all = MethodHandles.empty(WRITE);
    List<Member> members = layout.members();
    // Each step is put before those that follow it.
    int next = layout.size();
    for (int i = members.size() - 1; i >= 0; i--) {
      Member member = members.get(i);
      int end = member.offset() + member.size();
      if (end < next) {
        MethodHandle padding = insertArguments(STEPS.get("putZeros"), 2, next - end);
        all = foldArguments(all, shifted(padding, end));
      }
      MethodHandle field =
          LOOKUP.unreflectGetter(Jdk.opened(layout.type().getDeclaredField(member.name())));
      MethodHandle put = put(member, nameOf(member, layout));
      field = field.asType(methodType(put.type().parameterType(2), Object.class));
      all = foldArguments(all, filterArguments(shifted(put, member.offset()), 2, field));
      next = member.offset();
    }
    return all;
  }

  /** Returns what takes a buffer, a byte in it and the member's value. */
  private static MethodHandle put(Member member, String name) {
    if (member.type().isPrimitive()) {
      MethodHandle put = access("put", member);
      return explicitCastArguments(put, put.type().changeParameterType(2, member.type()));
    }
    MethodHandle put =
        member.nested() != null ? member.nested().codec().writer : STEPS.get("putOrdinal");
    return filterArguments(put, 2, insertArguments(STEPS.get("required"), 1, name));
  }

  private static MethodHandle reader(RecordLayout layout) throws ReflectiveOperationException {
    List<Member> members = layout.members();
    Class<?>[] types = new Class<?>[members.size()];
    for (int i = 0; i < types.length; i++) {
      types[i] = members.get(i).type();
    }
    MethodHandle all =
        LOOKUP.unreflectConstructor(Jdk.opened(layout.type().getDeclaredConstructor(types)));
    all = dropArguments(all, types.length, READ.parameterList());
    for (int i = types.length - 1; i >= 0; i--) {
      Member member = members.get(i);
      MethodHandle get = shifted(get(member, nameOf(member, layout)), member.offset());
      all = foldArguments(all, i, explicitCastArguments(get, READ.changeReturnType(types[i])));
    }
    return all.asType(READ);
  }

  /** Returns what takes a buffer and a byte in it. */
  private static MethodHandle get(Member member, String name) {
    if (member.nested() != null) {
      return member.nested().codec().reader;
    } else if (member.type().isEnum()) {
      Object[] constants = member.type().getEnumConstants();
      return filterReturnValue(
          STEPS.get("getInt"), insertArguments(STEPS.get("constant"), 1, constants, name));
    }
    return access("get", member);
  }

  /** A char has the bits of a short. */
  private static MethodHandle access(String verb, Member member) {
    String type = member.type() == char.class ? "short" : member.type().getName();
    return STEPS.get(verb + Character.toUpperCase(type.charAt(0)) + type.substring(1));
  }

  /** Makes a step work at an offset from the record's first byte. */
  private static MethodHandle shifted(MethodHandle step, int offset) {
    return filterArguments(step, 1, insertArguments(STEPS.get("plus"), 1, offset));
  }

  private static String nameOf(Member member, RecordLayout layout) {
    return "component " + member.name() + " of " + layout.type().getSimpleName();
  }

  private static Map<String, MethodHandle> steps() {
    Map<String, MethodHandle> steps = new HashMap<>();
    try {
      for (Method method : Steps.class.getDeclaredMethods()) {
        steps.put(method.getName(), LOOKUP.unreflect(method));
      }
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
    return steps;
  }
}
