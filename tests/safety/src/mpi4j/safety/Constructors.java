package mpi4j.safety;

import static mpi4j.safety.Calls.SELF;
import static mpi4j.safety.Calls.WORLD;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;
import mpi4j.safety.Guarded.Element;
import mpi4j.safety.Guarded.Form;

/** The fuzzer's calls that make datatypes, groups and topologies from arbitrary numbers. */
final class Constructors {
  private final Fuzzer fuzzer;
  private final Random random;

  Constructors(Fuzzer fuzzer) {
    this.fuzzer = fuzzer;
    this.random = fuzzer.random;
  }

  void step() {
    switch (fuzzer.note(random.nextInt(6))) {
      case 0 -> group();
      case 1 -> fuzzer.attempt(this::cart);
      case 2 -> fuzzer.attempt(() -> freeIfMade(Calls.graph(SELF, numbers(), numbers())));
      case 3 -> fuzzer.attempt(() -> Calls.dims(number(), numbers()));
      default -> fuzzer.attempt(() -> use(datatype(datatype(MPI.INT))));
    }
  }

  private int number() {
    return fuzzer.note(random.nextInt(4) == 0 ? Fuzzer.wild(random) : random.nextInt(3));
  }

  private int[] numbers() {
    int length = random.nextInt(12) / 3;
    return random.nextInt(20) == 0
        ? null
        : IntStream.generate(this::number).limit(length).toArray();
  }

  /** Large lengths make valid types of overlapping blocks, whose messages take gigabytes. */
  private int length() {
    return random.nextInt(12) == 0 ? -1 : random.nextInt(4);
  }

  private Datatype datatype(Datatype old) {
    int[] lengths = IntStream.generate(this::length).limit(random.nextInt(3)).toArray();
    Datatype[] olds = new Datatype[random.nextInt(4)];
    Arrays.fill(olds, old);
    return switch (fuzzer.note(random.nextInt(5))) {
      case 0 -> Calls.contiguous(length(), old);
      case 1 -> Calls.vector(length(), length(), number(), old);
      case 2 -> Calls.hvector(length(), length(), number(), old);
      case 3 -> Calls.indexed(lengths, numbers(), old);
      default -> Calls.struct(lengths, numbers(), olds);
    };
  }

  private void use(Datatype type) {
    Form form = Form.values()[random.nextInt(Form.values().length)];
    Guarded from = Guarded.source(form, Element.INT, 40);
    Guarded to = Guarded.target(form, Element.INT, 40);
    Side sent = new Side(from.argument(), length(), type);
    Side room = new Side(to.argument(), length(), type);
    fuzzer.attempt(() -> Calls.sendrecv(SELF, sent, room, 0, 0));
    fuzzer.attempt(() -> Calls.gather(SELF, sent, room, 0));
    from.assertUntouched();
    to.assertUntouchedExcept(index -> true);
  }

  private void group() {
    Group world = Calls.group(WORLD);
    int[][] ranges = new int[random.nextInt(3)][];
    Arrays.setAll(ranges, range -> numbers());
    fuzzer.attempt(() -> Calls.translate(world, numbers(), Calls.include(world, numbers())));
    fuzzer.attempt(() -> Calls.size(Calls.excludeRanges(world, ranges)));
  }

  private void cart() {
    Intracomm cart = Calls.cart(SELF, numbers(), new boolean[random.nextInt(4)]);
    fuzzer.attempt(() -> Calls.cartRank(cart, numbers()));
    fuzzer.attempt(() -> Calls.cartShift(cart, number(), number()));
    fuzzer.attempt(() -> freeIfMade(Calls.cartSub(cart, new boolean[random.nextInt(4)])));
    freeIfMade(cart);
  }

  /** A rank that is left out gets null from one API, and a null handle from the other. */
  private static void freeIfMade(Intracomm comm) {
    if (comm != null) {
      Calls.free(comm);
    }
  }
}
