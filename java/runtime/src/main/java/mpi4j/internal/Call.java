package mpi4j.internal;

import java.lang.ref.Reference;

/**
 * Describes a call with buffers to the engine, which checks it and chooses what becomes of them:
 *
 * <pre>Call.of(SEND, comm).send(buf, offset, count, type).to(dest, tag).run();</pre>
 *
 * <p>{@link #run()}, {@link #start} and {@link #init} make its three forms. Arguments that a rank's
 * part does not use may be anything, or be left out. Each thread reuses one of these, so no other
 * call may be made while one is being described.
 */
@SuppressWarnings("try") // A span is only closed.
public final class Call {
  private static final Call OF_INIT_THREAD = new Call();
  private static final ThreadLocal<Call> OF_THREAD =
      new ThreadLocal<>() {
        @Override
        protected Call initialValue() {
          return new Call();
        }
      };

  private final Side send = new Side();
  private final Side receive = new Side();
  private final Side target = new Side();
  private Operation operation;
  private long owner;
  private long to;
  private long from;
  private long position;
  private Op op;
  private boolean hasTarget;
  private String name;

  // What the last run has found.
  private long matched;
  private long message;

  /** A send from a copy that the call must wait for, as in a virtual thread's Sendrecv. */
  private Request awaitedCopy;

  private Call() {}

  /** Begins a call on a communicator, window, file or message, whose error handler applies. */
  public static Call of(Operation operation, long owner) {
    Call call =
        Carriers.isVirtual()
            ? new Call()
            : Lifecycle.isInitThread() ? OF_INIT_THREAD : OF_THREAD.get();
    // An exception may have cut the last description short.
    call.clear();
    if (call.operation != operation) {
      call.operation = operation;
    }
    call.owner = owner;
    call.to = 0;
    call.from = 0;
    return call;
  }

  /** Gives the sending side. */
  public Call send(Object buf, int offset, long count, Datatype type) {
    send.set(buf, offset, count, type);
    return this;
  }

  /** Gives a sending side with a count and a displacement for each block, as ints or longs. */
  public Call send(Object buf, int offset, Object counts, Object displs, Datatype type) {
    send.setBlocks(counts, displs, null);
    return send(buf, offset, 0, type);
  }

  /** Gives a sending side with a datatype for each block too. */
  public Call send(Object buf, Object counts, Object displs, Datatype[] types) {
    send.setBlocks(counts, displs, types);
    return send(buf, 0, 0, null);
  }

  /** Says that a collective has one buffer, which is given as the receiving side on every rank. */
  public Call inPlace() {
    return send(Storage.IN_PLACE, 0, 0, null);
  }

  /** Gives the receiving side. Its count or counts, and its datatype, are those of a reduction. */
  public Call receive(Object buf, int offset, long count, Datatype type) {
    receive.set(buf, offset, count, type);
    return this;
  }

  /** Gives a receiving side with a count and a displacement for each block. */
  public Call receive(Object buf, int offset, Object counts, Object displs, Datatype type) {
    receive.setBlocks(counts, displs, null);
    return receive(buf, offset, 0, type);
  }

  /** Gives a receiving side with a datatype for each block too. */
  public Call receive(Object buf, Object counts, Object displs, Datatype[] types) {
    receive.setBlocks(counts, displs, types);
    return receive(buf, 0, 0, null);
  }

  /** Gives a message's destination. */
  public Call to(int dest, int tag) {
    to = Frame.pair(dest, tag);
    return this;
  }

  /** Gives a message's source. */
  public Call from(int source, int tag) {
    from = Frame.pair(source, tag);
    return this;
  }

  /** Gives a collective's root. */
  public Call root(int root) {
    return to(root, 0);
  }

  /** Gives the operation of a reduction or an accumulation, which may be null. */
  public Call op(Op op) {
    this.op = op;
    return this;
  }

  /** Gives an offset in a file, the address of an operand, or the length of a probed message. */
  public Call at(long position) {
    this.position = position;
    return this;
  }

  /** Gives the items that a one-sided call reaches. */
  public Call target(int rank, long displacement, long count, Datatype type) {
    hasTarget = true;
    target.set(null, 0, count, type);
    return to(rank, 0).at(displacement);
  }

  /** Gives the value with which a swap compares its target. */
  public Call compare(Object value) {
    target.set(value, 0, target.count(), target.type());
    return this;
  }

  /** Gives what a profile calls it, if that is not its operation's name. It must come last. */
  public Call named(String name) {
    if (Span.areWanted()) {
      this.name = name;
    }
    return this;
  }

  /** Makes the blocking form, and returns a message's length, or a position behind packed data. */
  public long run() {
    try (Span span = span(Dispatch.BLOCKING)) {
      if (holdsObjects()) {
        ObjectCalls.Outcome outcome = Api.objects().run(detach());
        matched = Frame.pair(outcome.source(), outcome.tag());
        return outcome.bytes();
      }
      if (Carriers.isVirtual()) {
        return runYielding();
      }
      long result = conclude(operation, execute(Dispatch.BLOCKING, null, null));
      if (Check.IS_ON) {
        awaitCopy();
      }
      return result;
    }
  }

  /** Makes the blocking form, and returns its status. */
  public <S> S run(StatusFactory<S> factory) {
    Datatype type = receive.type();
    int count = receive.count();
    return status(run(), type, count, factory);
  }

  /** Probes once, and returns the status of the message that it finds, or null. */
  public <S> S test(StatusFactory<S> factory) {
    try (Span span = span(Dispatch.NONBLOCKING)) {
      long bytes = conclude(operation, execute(Dispatch.NONBLOCKING, null, null));
      return bytes < 0 ? null : status(bytes, null, 0, factory);
    }
  }

  /** Returns the message that this has just taken by {@link Operation#MPROBE}, if any. */
  public long message() {
    return message;
  }

  /** Makes the non-blocking form, as a request that is not active. */
  public <R extends Request> R start(R request) {
    try (Span span = span(Dispatch.NONBLOCKING)) {
      Datatype type = receive.type();
      int count = receive.count();
      Call described = Check.IS_ON ? copy() : null;
      if (holdsObjects()) {
        Api.objects().start(detach(), request);
      } else {
        execute(Dispatch.NONBLOCKING, request, null);
      }
      Request started = request;
      started.expect(type, count);
      started.isActive = true;
      if (Check.IS_ON) {
        started.check = Check.of(described);
      }
      return request;
    }
  }

  /** Does the work of {@link #start} for another call, whose request it is. */
  public void startPart(Request request) {
    execute(Dispatch.NONBLOCKING, request, null);
  }

  /** Checks a message or a collective, and makes a new request persistent for it. */
  public <R extends Request> R init(R request) {
    Call call = detach();
    try (Span span = span(Dispatch.PERSISTENT)) {
      call.again().check();
    }
    ((Request) request).persistence = new Persistence(call);
    return request;
  }

  /** Checks a message or a collective without making it. */
  public void check() {
    if (holdsObjects()) {
      Api.objects().check(detach());
    } else {
      execute(Dispatch.PERSISTENT, null, null);
    }
  }

  /** Begins a call with this one's arguments. This must be one that is not the thread's own. */
  public Call again() {
    return again(owner);
  }

  /** As {@link #again()}, on another communicator. */
  Call again(long comm) {
    return of(operation, comm).like(this);
  }

  public Operation operation() {
    return operation;
  }

  public long owner() {
    return owner;
  }

  public Side sending() {
    return send;
  }

  public Side receiving() {
    return receive;
  }

  /** Returns the destination, or the root. */
  public int destination() {
    return Frame.first(to);
  }

  public int sendTag() {
    return Frame.second(to);
  }

  public int source() {
    return Frame.first(from);
  }

  public int receiveTag() {
    return Frame.second(from);
  }

  public long position() {
    return position;
  }

  public Op op() {
    return op;
  }

  /** Its buffer is the value with which a swap compares. */
  Side target() {
    return target;
  }

  /** The engine records a call by itself if it sees all of it at once. */
  private Span span(int form) {
    if (!Span.areWanted()) {
      return null;
    } else if (name != null) {
      String given = name;
      name = null;
      return Span.of(given);
    }
    boolean isWhole = !holdsObjects() && !Carriers.isVirtual() && !Check.IS_ON;
    return isWhole && !Span.makesEvents() ? null : Span.of(operation.code, form, owner, sendTag());
  }

  private boolean holdsObjects() {
    return send.holdsObjects(operation) || receive.holdsObjects(operation);
  }

  /** Moves the description to a call that no later one overwrites. */
  Call detach() {
    Call call = copy();
    clear();
    return call;
  }

  private Call copy() {
    Call call = new Call().like(this);
    call.operation = operation;
    call.owner = owner;
    return call;
  }

  private Call like(Call other) {
    send.copy(other.send);
    receive.copy(other.receive);
    target.copy(other.target);
    hasTarget = other.hasTarget;
    to = other.to;
    from = other.from;
    op = other.op;
    position = other.position;
    return this;
  }

  private void clear() {
    send.clear();
    receive.clear();
    op = null;
    if (hasTarget) {
      target.clear();
      hasTarget = false;
    }
  }

  /** A virtual thread waits for messages in Java, where it can give up its carrier. */
  private long runYielding() {
    Operation called = operation;
    boolean probes = called == Operation.PROBE || called == Operation.MPROBE;
    Request request = probes ? null : new Request();
    Backoff backoff = probes ? new Backoff() : null;
    long result;
    while (true) {
      Carriers.enter();
      try {
        result = execute(Dispatch.YIELDING, request, backoff);
      } finally {
        Carriers.leave();
      }
      if ((result & Dispatch.PENDING) == 0) {
        break;
      }
      backoff.pause();
    }
    if (!probes && (result & Dispatch.HANDLE) != 0) {
      Completion.await(request);
      request.ensureSucceeded(Numbering.UNDEFINED);
      matched = request.envelope;
      result = request.bytes << Dispatch.FLAG_BITS;
    }
    awaitCopy();
    return conclude(called, result);
  }

  private void awaitCopy() {
    Request copy = awaitedCopy;
    if (copy != null) {
      awaitedCopy = null;
      Completion.await(copy);
      copy.ensureSucceeded(Numbering.UNDEFINED);
    }
  }

  /** Returns the number in a result, or -1 if it found nothing. */
  private long conclude(Operation called, long result) {
    if (FreedReceives.arePending() && called.hearsFromOthers()) {
      // Their objects may make calls of their own while they are read.
      long envelope = matched;
      long taken = message;
      FreedReceives.deliver();
      matched = envelope;
      message = taken;
    }
    return (result & Dispatch.PENDING) != 0 ? -1 : result >> Dispatch.FLAG_BITS;
  }

  private <S> S status(long bytes, Datatype type, int count, StatusFactory<S> factory) {
    return factory.create(
        Frame.first(matched),
        Frame.second(matched),
        bytes,
        false,
        Numbering.UNDEFINED,
        type,
        count);
  }

  /**
   * Has the engine make the call, and does what it leaves to Java. A user operation may overwrite
   * the description meanwhile, so nothing reads it afterwards.
   */
  private long execute(int form, Request request, Backoff backoff) {
    Operation called = operation;
    long comm = owner;
    long source = from;
    Frame frame = Frame.take();
    Reducer reducer = null;
    ArenaHold holds = null;
    try {
      int sendGuess = operation.sendGuess;
      int receiveGuess =
          send.buffer() == Storage.IN_PLACE
              ? Math.max(sendGuess, operation.receiveGuess)
              : operation.receiveGuess;
      Object outgoing = send.describe(frame, frame.send, 0, sendGuess, comm);
      Object incoming =
          receive.describe(frame, frame.receive, Frame.SLOT_BYTES, receiveGuess, comm);
      Object third = null;
      if (hasTarget) {
        third = target.describe(frame, frame.target, 0, Side.GUESS_NONE, comm);
      } else if (op != null && op.combiner() != null) {
        reducer = new Reducer(op.combiner(), receive.type());
        third = reducer;
      }
      if (ArenaHold.APPLIES) {
        holds = ArenaHold.add(holds, comm, outgoing);
        holds = ArenaHold.add(holds, comm, incoming);
        holds = ArenaHold.add(holds, comm, third);
      }
      frame.put(
          Frame.ORDER,
          operation.code
              | form << Frame.FORM
              | (op == null ? Op.NULL : op.code()) << Frame.OP
              | (outgoing == incoming ? 1 : 0) << Frame.SAME_ARRAY);
      frame.put(Frame.OWNER, comm);
      frame.put(Frame.TO, to);
      frame.put(Frame.FROM, source);
      frame.put(Frame.POSITION, position);
      if (backoff != null) {
        backoff.writeTo(frame);
      }

      long result = Dispatch.call(frame.address, outgoing, incoming, third);

      matched = frame.get(Frame.MATCHED);
      message = (result & Dispatch.HANDLE) != 0 ? frame.get(Frame.HANDLE) : Handles.NULL;
      if ((result & Dispatch.WRITE_BACK) != 0) {
        frame.writeBack(frame.get(Frame.WRITE_BACK), incoming);
      }
      if (backoff != null) {
        backoff.readFrom(frame);
      }
      if (request != null && message != Handles.NULL) {
        request.begin(message, comm, source, outgoing, incoming, reducer, holds);
        reducer = null;
        holds = null;
        frame.outstanding.add(request);
      } else if (request != null) {
        request.finishAtOnce(comm, matched, result >> Dispatch.FLAG_BITS);
      }
      if ((result & (Dispatch.BUFFERED | Dispatch.HEAVY)) != 0) {
        attendTo(frame, result, called, comm);
      }
      if (reducer != null) {
        reducer.run(0);
      }
      return result;
    } finally {
      ArenaHold.release(holds);
      frame.release();
      clear();
      // The datatypes must not be collected, and so freed, before the engine has found them.
      Reference.reachabilityFence(this);
    }
  }

  /** Does what the result of a call asks: takes over the send of a copy, or tests all requests. */
  private void attendTo(Frame frame, long result, Operation called, long comm) {
    if ((result & Dispatch.BUFFERED) != 0) {
      Request copy = new Request();
      copy.isCopy = true;
      copy.isBuffered = called == Operation.BSEND;
      copy.begin(frame.get(Frame.BUFFERED), comm, 0, null, null, null, null);
      frame.outstanding.addCopy(copy);
      if (called == Operation.SENDRECV || (result & Dispatch.AWAITED) != 0) {
        awaitedCopy = copy;
      }
    }
    if ((result & Dispatch.HEAVY) != 0) {
      frame.outstanding.sweep(true);
    }
  }
}
