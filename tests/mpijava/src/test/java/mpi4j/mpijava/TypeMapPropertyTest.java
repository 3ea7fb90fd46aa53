package mpi4j.mpijava;

import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.Op;
import mpi.Request;
import mpi.Status;
import mpi4j.junit.MpiTest;
import org.junit.jupiter.api.Tag;

/** Random nested datatypes, offsets and counts against {@link TypeMap}. All ranks draw alike. */
@Tag("data")
class TypeMapPropertyTest {
  /** So many bytes are pinned where that is allowed. */
  private static final int MANY_ELEMENTS = 1600;

  @MpiTest(ranks = 1)
  void sizesAndBoundsAreThoseOfTheFlatTypeMap() {
    Random random = new Random(1);
    for (int round = 0; round < 3000; round++) {
      TypeMap map = TypeMap.any(random, Base.values()[round % Base.values().length], 1 + round % 4);
      Datatype type = map.type();
      assertArrayEquals(
          new int[] {map.size(), map.lowerBound(), map.upperBound(), map.extent()},
          new int[] {type.Size(), type.Lb(), type.Ub(), type.Extent()},
          map.recipe());
    }
  }

  @MpiTest(ranks = {1, 2})
  void messagesMoveExactlyTheSlotsOfTheTypeMaps() {
    Random random = new Random(2);
    Route.onEach(
        route -> {
          for (int round = 0; round < 140; round++) {
            List<Base> bases = route.bases();
            exchange(random, route, bases.get(random.nextInt(bases.size())), round);
          }
        });
  }

  @MpiTest(ranks = {1, 2, 3, 4})
  void collectivesMoveExactlyTheSlotsOfTheTypeMaps() {
    Random random = new Random(3 + size());
    int rounds = size() > 2 ? 2 : 6;
    Route.onEach(
        route -> {
          for (int round = 0; round < rounds; round++) {
            for (Collective collective : Collective.values()) {
              List<Base> bases = route.bases();
              boolean large = collective == Collective.ALLGATHER || random.nextInt(3) == 0;
              Base base = bases.get(random.nextInt(large ? Base.NUMBERS.size() : bases.size()));
              collect(random, route, base, collective, large);
            }
          }
        });
  }

  @MpiTest(ranks = {2, 3})
  void collectivesMoveObjectsByTheirTypeMaps() {
    Random random = new Random(4);
    for (int round = 0; round < (size() > 2 ? 1 : 8); round++) {
      for (Collective collective : Collective.values()) {
        collect(random, Route.COPIED, Base.OBJECT, collective, false);
      }
    }
  }

  @MpiTest(ranks = 2)
  void reductionsCombineExactlyTheSlotsOfTheTypeMap() {
    Random random = new Random(5);
    for (int round = 0; round < 160; round++) {
      Route route = Route.values()[round / 2 % Route.values().length];
      int count = round % 5 == 0 ? 300 : random.nextInt(4);
      Layout layout;
      do {
        layout = Layout.of(random, TypeMap.random(random, Base.LONG), count);
      } while (!layout.isDisjoint());
      TypeMap map = layout.map();
      Op op =
          round % 2 == 0
              ? MPI.SUM
              : UserOperationsTest.<long[]>op(
                  true,
                  (in, inOut, offset, items) ->
                      Arrays.stream(map.slots(0, items))
                          .forEach(slot -> inOut[offset + slot] += in[offset + slot]));
      Object expected = Base.LONG.guards(layout.length());
      for (int i : layout.indices()[0]) {
        Array.set(expected, i, (long) Base.LONG.sample(0, i) + (long) Base.LONG.sample(1, i));
      }
      Object sent = route.buffer(Base.LONG.samples(rank(), layout.length()));
      Object array = Base.LONG.guards(layout.length());
      Object buffer = route.buffer(array);
      WORLD.Allreduce(sent, layout.offset(), buffer, layout.offset(), count, map.type(), op);
      assertSameData(expected, route.contents(buffer, array), route + " " + layout);
    }
  }

  /** Libraries give some numbers of bytes a meaning, so the base is mostly the byte. */
  @MpiTest(ranks = 2, timeoutSeconds = 300)
  @Tag("stress")
  void manyMoreTypesReachTheLibraryAsTheyAre() {
    Random random = new Random(6);
    for (int round = 0; round < 8000; round++) {
      Base base = round % 5 == 0 ? Base.DOUBLE : Base.BYTE;
      exchange(random, Route.DIRECT_BUFFER, base, round);
      if (round % 4 == 0) {
        Collective collective = Collective.values()[random.nextInt(Collective.values().length)];
        collect(random, Route.DIRECT_BUFFER, base, collective, random.nextInt(4) == 0);
      }
    }
  }

  /** Sends around the ring in one of several forms, into a receive that may have room to spare. */
  private static void exchange(Random random, Route route, Base base, int round) {
    TypeMap sendMap = TypeMap.random(random, base);
    int count = round % 3 == 0 ? MANY_ELEMENTS / sendMap.size() + 1 : random.nextInt(5);
    int elements = count * sendMap.size();
    Layout from = Layout.of(random, sendMap, count);
    Layout to;
    do {
      TypeMap map = TypeMap.random(random, base);
      to = Layout.of(random, map, (elements + map.size() - 1) / map.size() + random.nextInt(2));
    } while (!to.isDisjoint());

    Object sent = route.buffer(base.samples(rank(), from.length()));
    Object array = base.guards(to.length());
    Object buffer = route.buffer(array);
    Datatype sendType = sendMap.type();
    Datatype type = to.map().type();
    Status status;
    switch (round % 4) {
      case 0 ->
          status =
              WORLD.Sendrecv(
                  sent,
                  from.offset(),
                  count,
                  sendType,
                  next(),
                  0,
                  buffer,
                  to.offset(),
                  to.count(),
                  type,
                  previous(),
                  0);
      case 1 -> {
        Request send = WORLD.Isend(sent, from.offset(), count, sendType, next(), 0);
        status = WORLD.Recv(buffer, to.offset(), to.count(), type, previous(), 0);
        send.Wait();
      }
      case 2 -> {
        Request receive = WORLD.Irecv(buffer, to.offset(), to.count(), type, previous(), 0);
        WORLD.Ssend(sent, from.offset(), count, sendType, next(), 0);
        status = receive.Wait();
      }
      default -> {
        WORLD.Bsend(sent, from.offset(), count, sendType, next(), 0);
        status = WORLD.Recv(buffer, to.offset(), to.count(), type, MPI.ANY_SOURCE, 0);
      }
    }

    Object expected = base.guards(to.length());
    deliver(base, previous(), from.indices()[0], expected, to.indices()[0]);
    String what = route + " round " + round + ": " + from + " into " + to;
    assertSameData(expected, route.contents(buffer, array), what);
    assertEquals(elements, status.Get_elements(type), what);
    int itemSize = to.map().size();
    assertEquals(
        elements % itemSize == 0 ? elements / itemSize : MPI.UNDEFINED,
        status.Get_count(type),
        what);
  }

  private static void deliver(Base base, int sender, int[] from, Object array, int[] to) {
    for (int i = 0; i < from.length; i++) {
      Array.set(array, to[i], base.sample(sender, from[i]));
    }
  }

  private static void collect(
      Random random, Route route, Base base, Collective collective, boolean large) {
    int root = random.nextInt(size());
    Layout[] from = new Layout[size()];
    Layout[] to = new Layout[size()];
    do {
      draw(random, base, collective, large, from, to);
    } while (!Arrays.stream(to).allMatch(Layout::isDisjoint));
    Layout out = from[rank()];
    Layout in = to[rank()];

    Object original = base.samples(rank(), out.length());
    Object sent = route.buffer(original);
    Object array = base.guards(in.length());
    Object buffer = route.buffer(array);
    collective.run(sent, out, buffer, in, root);

    Object expected = base.guards(in.length());
    for (int sender = 0; sender < size(); sender++) {
      if (collective.connects(sender, rank(), root)) {
        int[] block = from[sender].indices()[collective.sendsBlocks ? rank() : 0];
        deliver(base, sender, block, expected, in.indices()[collective.getsBlocks ? sender : 0]);
      }
    }
    String what = route + " " + collective + " at " + root + ": " + out + " into " + in;
    assertSameData(expected, route.contents(buffer, array), what);
    assertSameData(base.samples(rank(), out.length()), route.contents(sent, original), what);
  }

  /** Draws both sides of every rank. A block has a multiple of both types' sizes. */
  private static void draw(
      Random random, Base base, Collective collective, boolean large, Layout[] from, Layout[] to) {
    TypeMap sendMap = TypeMap.random(random, base);
    TypeMap map = TypeMap.random(random, base);
    int least = large ? MANY_ELEMENTS / (sendMap.size() * map.size()) + 1 : 0;
    int[] drawn = random.ints((long) size() * size(), least, least + 3).toArray();
    int[][] units = new int[size()][size()];
    for (int i = 0; i < drawn.length; i++) {
      int sender = collective.uneven && collective.getsBlocks ? i / size() : 0;
      int receiver = collective.uneven && collective.sendsBlocks ? i % size() : 0;
      units[i / size()][i % size()] = drawn[sender * size() + receiver];
    }
    for (int i = 0; i < size(); i++) {
      int rank = i;
      from[i] =
          side(
              random,
              sendMap,
              collective.sendsBlocks,
              collective.uneven,
              peer -> units[rank][peer] * map.size());
      to[i] =
          side(
              random,
              map,
              collective.getsBlocks,
              collective.uneven,
              peer -> units[peer][rank] * sendMap.size());
    }
  }

  /** Uneven blocks lie in any order, with gaps. */
  private static Layout side(
      Random random, TypeMap map, boolean blocks, boolean uneven, IntUnaryOperator count) {
    int[] counts = ints(blocks ? size() : 1, count);
    List<Integer> order = new ArrayList<>(IntStream.range(0, counts.length).boxed().toList());
    if (uneven) {
      Collections.shuffle(order, random);
    }
    int[] displs = new int[counts.length];
    int next = 0;
    for (int block : order) {
      displs[block] = next + (blocks && uneven ? random.nextInt(3) : 0);
      next = displs[block] + counts[block];
    }
    return Layout.of(random, map, counts, displs);
  }
}
