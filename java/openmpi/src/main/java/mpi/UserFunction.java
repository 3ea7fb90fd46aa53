package mpi;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The function of a user's operation. Override one of the two methods, and leave {@code in op
 * inOut} in the second argument. MPI may call it several times, on parts of the data.
 */
public abstract class UserFunction {
  private final boolean overridesBufferForm;

  /** For subclasses. */
  public UserFunction() {
    Class<?>[] parameters = {ByteBuffer.class, ByteBuffer.class, int.class, Datatype.class};
    try {
      overridesBufferForm =
          getClass().getMethod("call", parameters).getDeclaringClass() != UserFunction.class;
    } catch (NoSuchMethodException e) {
      throw new AssertionError(e);
    }
  }

  /** Combines {@code count} items in two arrays of the datatype's base elements. */
  public void call(Object inVec, Object inOutVec, int count, Datatype datatype)
      throws MPIException {
    throw new UnsupportedOperationException(
        getClass().getName() + " does not override call(Object, Object, int, Datatype)");
  }

  /**
   * Combines {@code count} items in two direct buffers of native order, which are valid during the
   * call. By default it calls the other form on copies. Types of booleans never come here.
   */
  public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype)
      throws MPIException {
    mpi4j.internal.Datatype type = Datatype.required(datatype);
    Object result = toArray(whole(inOut), type);
    call(toArray(whole(in), type), result, count, datatype);
    store(result, whole(inOut));
  }

  /** If it does not, the operands can go straight into arrays. */
  final boolean overridesBufferForm() {
    return overridesBufferForm;
  }

  private static ByteBuffer whole(ByteBuffer buffer) {
    return buffer.duplicate().clear().order(ByteOrder.nativeOrder());
  }

  private static Object toArray(ByteBuffer bytes, mpi4j.internal.Datatype type) {
    Object array = Array.newInstance(type.base(), bytes.capacity() / type.elementSize());
    if (array instanceof double[] doubles) {
      bytes.asDoubleBuffer().get(doubles);
    } else if (array instanceof float[] floats) {
      bytes.asFloatBuffer().get(floats);
    } else if (array instanceof long[] longs) {
      bytes.asLongBuffer().get(longs);
    } else if (array instanceof int[] ints) {
      bytes.asIntBuffer().get(ints);
    } else if (array instanceof short[] shorts) {
      bytes.asShortBuffer().get(shorts);
    } else if (array instanceof char[] chars) {
      bytes.asCharBuffer().get(chars);
    } else {
      bytes.get((byte[]) array);
    }
    return array;
  }

  private static void store(Object array, ByteBuffer bytes) {
    if (array instanceof double[] doubles) {
      bytes.asDoubleBuffer().put(doubles);
    } else if (array instanceof float[] floats) {
      bytes.asFloatBuffer().put(floats);
    } else if (array instanceof long[] longs) {
      bytes.asLongBuffer().put(longs);
    } else if (array instanceof int[] ints) {
      bytes.asIntBuffer().put(ints);
    } else if (array instanceof short[] shorts) {
      bytes.asShortBuffer().put(shorts);
    } else if (array instanceof char[] chars) {
      bytes.asCharBuffer().put(chars);
    } else {
      bytes.put((byte[]) array);
    }
  }
}
