package mpi4j.typed;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import mpi4j.internal.Api;
import mpi4j.internal.Call;
import mpi4j.internal.Datatype;
import mpi4j.internal.Errors;
import mpi4j.internal.StatusFactory;

/** Takes the value of one receive. It makes that receive's status, or null if it was cancelled. */
final class Slot<T> implements StatusFactory<Received<T>> {
  private final Api api;

  /** The runtime checks what arrives against this array's class, and asks that class's loader. */
  private final T[] array;

  @SuppressWarnings("unchecked") // A primitive's class is a Class of its wrapper.
  Slot(Api api, Class<T> type) {
    this.api = api;
    array = (T[]) Array.newInstance(wrapped(type), 1);
  }

  /** Returns the class of a type's objects. */
  static Class<?> wrapped(Class<?> type) {
    boolean isPrimitive = Errors.require(type, "type").isPrimitive();
    return isPrimitive ? MethodType.methodType(type).wrap().returnType() : type;
  }

  /** Makes this a call's receiving side. The source and the tag are in the API's numbering. */
  Call fill(Call call, int source, int tag) {
    return call.receive(array, 0, 1, Datatype.OBJECT).from(api.source(source), api.tag(tag));
  }

  @Override
  public Received<T> create(
      int source, int tag, long bytes, boolean cancelled, int index, Datatype type, int count) {
    return cancelled ? null : new Received<>(array[0], api.foundSource(source), api.foundTag(tag));
  }
}
