package mpi4j.openmpi;

import static mpi4j.openmpi.Fixtures.contents;
import static mpi4j.openmpi.Fixtures.direct;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.Buffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import mpi.Request;

/** Runs a collective in all its forms, on arrays and direct buffers, and asserts each result. */
final class Forms {
  private Forms() {}

  /** The collective gets copies of {@code send} and {@code before}, either of which may be null. */
  static void check(
      int[] send,
      int[] before,
      int[] after,
      BiConsumer<Object, Object> blocking,
      BiFunction<Buffer, Buffer, Request> onBuffers,
      BiFunction<Object, Object, Request> onArrays) {
    withArrays("blocking", send, before, after, blocking);
    withArrays("non-blocking", send, before, after, (from, to) -> finish(onArrays.apply(from, to)));
    withBuffers("blocking", send, before, after, blocking::accept);
    withBuffers(
        "non-blocking", send, before, after, (from, to) -> finish(onBuffers.apply(from, to)));
  }

  static void checkInPlace(
      int[] before,
      int[] after,
      Consumer<Object> blocking,
      Function<Buffer, Request> onBuffer,
      Function<Object, Request> onArray) {
    check(
        null,
        before,
        after,
        (none, buf) -> blocking.accept(buf),
        (none, buf) -> onBuffer.apply(buf),
        (none, buf) -> onArray.apply(buf));
  }

  private static void withArrays(
      String form, int[] send, int[] before, int[] after, BiConsumer<Object, Object> call) {
    int[] from = send == null ? null : send.clone();
    int[] to = before == null ? null : before.clone();
    call.accept(from, to);
    assertArrayEquals(send, from, form + " call changed its send array");
    assertResult(after, to, form + " call on arrays");
  }

  private static void withBuffers(
      String form, int[] send, int[] before, int[] after, BiConsumer<Buffer, Buffer> call) {
    IntBuffer from = direct(send);
    IntBuffer to = direct(before);
    call.accept(from, to);
    assertArrayEquals(send, contents(from), form + " call changed its send buffer");
    assertResult(after, contents(to), form + " call on buffers");
  }

  /** Where {@code after} is shorter than the buffer, MPI leaves the rest undefined. */
  private static void assertResult(int[] after, int[] actual, String form) {
    assertArrayEquals(after, actual == null ? null : Arrays.copyOf(actual, after.length), form);
  }

  private static void finish(Request request) {
    request.waitFor();
    assertTrue(request.isNull());
  }
}
