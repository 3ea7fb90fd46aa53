package mpi4j.safety;

import static mpi4j.safety.Calls.SELF;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import mpi.Intracomm;
import mpi.MPI;

/** The fuzzer's calls that only this API has: objects, and damaged envelopes for their parser. */
final class OwnCalls {
  private static final Object GUARD = "guard";

  /** The byte of an envelope's mark that tells a message from packed data. */
  private static final int KIND = 7;

  private final Fuzzer fuzzer;
  private final Random random;

  OwnCalls(Fuzzer fuzzer) {
    this.fuzzer = fuzzer;
    this.random = fuzzer.random;
  }

  void step(Intracomm comm, Shape unused) {
    if (random.nextBoolean()) {
      objects(comm);
    } else {
      envelope();
    }
  }

  void close() {}

  private Object[] sample() {
    int[] shared = {1, 2, 3};
    Object[] rows = {shared, shared, null, new double[2], new byte[5], new char[0]};
    Object[] others = {"text", 7L, new ArrayList<>(List.of(1, 2)), new long[][] {{4}}, shared};
    Object[] stock = random.nextBoolean() ? rows : others;
    Object[] objects = new Object[random.nextInt(5)];
    Arrays.setAll(objects, i -> stock[random.nextInt(stock.length)]);
    return objects;
  }

  private static Object[] guards() {
    Object[] slots = new Object[8];
    Arrays.fill(slots, GUARD);
    return slots;
  }

  private static void assertGuarded(Object[] slots, long from, long to) {
    for (int i = 0; i < slots.length; i++) {
      if (i < from || i >= to) {
        assertSame(GUARD, slots[i], "slot " + i);
      }
    }
  }

  private void objects(Intracomm comm) {
    Object[] sent = sample();
    Object[] slots = guards();
    int count = fuzzer.note(random.nextInt(4) == 0 ? Fuzzer.wild(random) : sent.length);
    int offset = fuzzer.note(Fuzzer.wild(random));
    boolean done =
        fuzzer.attempt(
            () -> comm.Allgather(sent, 0, count, MPI.OBJECT, slots, offset, count, MPI.OBJECT));
    long end = offset + (long) count * comm.Size();
    boolean sound = count > 0 && count <= sent.length && offset >= 0 && end <= slots.length;
    assertEquals(sound || count == 0 && offset >= 0, done);
    if (sound) {
      assertArrayEquals(
          Arrays.copyOf(sent, count), Arrays.copyOfRange(slots, offset, offset + count));
    }
    assertGuarded(slots, offset, end);
  }

  private void envelope() {
    Object[] sent = sample();
    byte[] room = new byte[2048];
    int length = SELF.Pack(sent, 0, sent.length, MPI.OBJECT, room, 0);
    int damages = random.nextInt(4);
    for (int i = 0; i < damages && length > 0; i++) {
      int at = random.nextInt(random.nextBoolean() ? length : Math.min(length, 48));
      room[at] = (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(8) - 3);
    }
    int kept = random.nextInt(8) == 0 ? random.nextInt(length + 9) : length;
    byte[] bytes = Arrays.copyOf(room, kept);
    Object[] slots = guards();
    boolean read;
    if (random.nextBoolean()) {
      read = fuzzer.attempt(() -> SELF.Unpack(bytes, 0, slots, 2, sent.length, MPI.OBJECT));
    } else {
      if (kept > KIND) {
        bytes[KIND] = 'M';
      }
      SELF.Send(bytes, 0, kept, MPI.BYTE, 0, 0);
      read = fuzzer.attempt(() -> SELF.Recv(slots, 2, sent.length, MPI.OBJECT, 0, 0));
    }
    if (damages == 0 && kept >= length && sent.length > 0) {
      assertArrayEquals(sent, Arrays.copyOfRange(slots, 2, 2 + sent.length));
    }
    assertGuarded(slots, 2, read ? 2 + sent.length : 0);
  }
}
