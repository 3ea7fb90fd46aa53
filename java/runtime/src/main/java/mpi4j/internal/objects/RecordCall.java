package mpi4j.internal.objects;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import mpi4j.internal.Call;
import mpi4j.internal.Combiner;
import mpi4j.internal.Datatype;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;
import mpi4j.internal.File;
import mpi4j.internal.ObjectCalls.Outcome;
import mpi4j.internal.Op;
import mpi4j.internal.Operation;
import mpi4j.internal.RecordType;
import mpi4j.internal.Request;
import mpi4j.internal.Requests;
import mpi4j.internal.Side;
import mpi4j.internal.records.RecordArray;
import mpi4j.internal.records.RecordArray.Refusal;
import mpi4j.internal.records.Uses;
import mpi4j.internal.records.Uses.Block;

/**
 * A call whose datatype is of plain records, as the same call on C structs. Each array of records
 * gets an image in scratch memory, and in a file the structs keep their padding.
 */
final class RecordCall {
  private final Call call;
  private final Operation operation;
  private final List<ByteBuffer> borrowed = new ArrayList<>();
  private Object outgoing;
  private Object incoming;
  private RecordArray target;

  private RecordCall(Call call) {
    this.call = call;
    operation = call.operation();
    Side receive = call.receiving();
    boolean isMessage = operation == Operation.RECV || operation == Operation.SENDRECV;
    if (isMessage && receive.buffer() instanceof Record[] array && isSingle(receive.type())) {
      // As in other arrays the count may exceed the room: only a message that does not fit fails.
      call.receive(array, 0, Math.min(receive.count(), array.length), receive.type());
    }
    outgoing = call.sending().buffer();
    incoming = receive.buffer();
  }

  static Outcome run(Call given) {
    RecordCall call = new RecordCall(given);
    try {
      Outcome outcome = call.onImages(true).run(Outcome.FACTORY);
      return new Outcome(outcome.source(), outcome.tag(), call.conclude(outcome.bytes()));
    } finally {
      call.release();
    }
  }

  static void start(Call given, Request request) {
    RecordCall call = new RecordCall(given);
    try {
      Call onImages = call.onImages(true);
      onImages.startPart(Requests.thenConvert(request, call::finish));
    } catch (RuntimeException | Error e) {
      Requests.whenComplete(request, null);
      call.release();
      throw e;
    }
  }

  static void check(Call given) {
    RecordCall call = new RecordCall(given);
    try {
      call.onImages(false).check();
    } finally {
      call.release();
    }
  }

  /** Begins the call that the engine makes. */
  private Call onImages(boolean fills) {
    Side send = call.sending();
    Side receive = call.receiving();
    try {
      makeImages(fills);
    } catch (Refusal e) {
      if (!operation.isCollectiveOnFile()) {
        throw raise(e);
      }
      File.failNext(call.owner(), e.errorClass, e.getMessage());
      outgoing = null;
      incoming = null;
    }
    return call.again()
        .send(outgoing, send.offset(), send.longCount(), typeOf(send))
        .receive(incoming, receive.offset(), receive.longCount(), typeOf(receive))
        .op(onRecords(call.op()));
  }

  private void makeImages(boolean fills) throws Refusal {
    Uses uses = new Uses(call);
    boolean hasOne = outgoing == null || incoming == null || call.sending().isInPlace();
    if (outgoing instanceof Record[] array) {
      String name = hasOne ? "buf" : "sendbuf";
      outgoing = image(new RecordArray(name, array, uses.of(call.sending())), fills);
    }
    if (incoming instanceof Record[] array) {
      target = new RecordArray(hasOne ? "buf" : "recvbuf", array, uses.of(call.receiving()));
      incoming = image(target, fills);
    }
  }

  private ByteBuffer image(RecordArray records, boolean fills) throws Refusal {
    ByteBuffer memory = Scratch.allocate(records.bytes());
    borrowed.add(memory);
    ByteBuffer image = memory.slice().order(ByteOrder.nativeOrder());
    if (fills) {
      records.fill(image);
    }
    return image;
  }

  private Datatype typeOf(Side side) {
    return operation.isOnFile() ? RecordType.inFile(side.type()) : side.type();
  }

  /** For a request, whose length is negative if it has failed or was cancelled. */
  private long finish(long bytes) {
    try {
      return bytes < 0 ? bytes : conclude(bytes);
    } finally {
      release();
    }
  }

  /** Stores what has arrived, and returns the length as the program's datatype counts it. */
  private long conclude(long moved) {
    Side side = call.receiving().type() != null ? call.receiving() : call.sending();
    long bytes = operation.isOnFile() ? withoutPadding(moved, side.type()) : moved;
    if (target == null || target.bytes() == 0) {
      return bytes;
    }
    long records = Long.MAX_VALUE;
    if (operation.isOnFile() || operation == Operation.RECV || operation == Operation.SENDRECV) {
      long each = side.type().size() / side.type().records().slots().size();
      if (bytes % each != 0 && !operation.isOnFile()) {
        String name = side.type().records().type().getSimpleName();
        String problem = "a message of " + bytes + " bytes is no whole number of " + name;
        throw Errors.raise(call.owner(), ErrorClass.TYPE, problem + ", which has " + each, null);
      }
      records = bytes / each;
    }
    try {
      target.deliver((ByteBuffer) incoming, records);
      return bytes;
    } catch (Refusal e) {
      throw raise(e);
    }
  }

  /** A part of a record stays a part. */
  private static long withoutPadding(long bytes, Datatype type) {
    long padded = RecordType.inFile(type).size();
    if (padded == type.size()) {
      return bytes;
    }
    long rest = bytes % padded;
    long part = Math.multiplyHigh(rest, type.size()) == 0 ? rest * type.size() / padded : 1;
    return bytes / padded * type.size() + (rest == 0 ? 0 : Math.max(part, 1));
  }

  /** Lets a user's function that takes arrays have arrays of records. */
  private Op onRecords(Op op) {
    Datatype type = call.receiving().type();
    boolean hasArray =
        call.sending().buffer() instanceof Record[]
            || call.receiving().buffer() instanceof Record[];
    return op == null || op.combiner() == null || op.combiner().takesBytes() || !hasArray
        ? op
        : new Op(op.code(), new OnRecords(op.combiner(), type));
  }

  private record OnRecords(Combiner function, Datatype type) implements Combiner {
    @Override
    public boolean takesBytes() {
      return true;
    }

    @Override
    public void combine(Object in, Object inOut, int offset, int count) {
      List<Block> all = List.of(new Block(0, false, count, type, true, true));
      int length = type.records().slots().roomFor(count, 1).length();
      Object[] left = (Object[]) Array.newInstance(type.records().type(), length);
      Object[] right = left.clone();
      try {
        RecordArray result = new RecordArray("inOutVec", right, all);
        new RecordArray("inVec", left, all).deliver((ByteBuffer) in, Long.MAX_VALUE);
        result.deliver((ByteBuffer) inOut, Long.MAX_VALUE);
        function.combine(left, right, 0, count);
        result.fill((ByteBuffer) inOut);
      } catch (Refusal e) {
        throw new IllegalArgumentException(e.getMessage(), e.getCause());
      }
    }
  }

  private static boolean isSingle(Datatype type) {
    return type != null && type.records() != null && type.records().slots() == Datatype.OBJECT;
  }

  private RuntimeException raise(Refusal e) {
    return Errors.raise(call.owner(), e.errorClass, e.getMessage(), e.getCause());
  }

  private void release() {
    borrowed.forEach(Scratch::release);
    borrowed.clear();
  }
}
