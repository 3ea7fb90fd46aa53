package mpi4j.internal.objects;

import mpi4j.internal.Call;
import mpi4j.internal.Datatype;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Errors;
import mpi4j.internal.ObjectCalls;
import mpi4j.internal.Request;

/** Hands each call on objects or records to the class that makes it. */
public final class ObjectDispatch implements ObjectCalls {
  /** For the two bindings. */
  public ObjectDispatch() {}

  @Override
  public Outcome run(Call call) {
    if (isOfRecords(call)) {
      return RecordCall.run(call);
    }
    switch (call.operation()) {
      case RECV:
        return ObjectTransfers.receive(call);
      case SENDRECV:
        return ObjectTransfers.sendReceive(call);
      case PACK:
        return Outcome.of(ObjectPacking.pack(call));
      case UNPACK:
        return Outcome.of(ObjectPacking.unpack(call));
      case SEND, BSEND, SSEND:
        ObjectTransfers.send(call);
        break;
      case REDUCE, ALLREDUCE, REDUCE_SCATTER, SCAN, REDUCE_LOCAL:
        ObjectCollectives.reduce(call);
        break;
      default:
        ObjectCollectives.move(call);
    }
    return Outcome.of(0);
  }

  @Override
  public void start(Call call, Request request) {
    if (isOfRecords(call)) {
      RecordCall.start(call, request);
      return;
    }
    switch (call.operation()) {
      case RECV -> ObjectTransfers.startReceive(call, request);
      case SEND, BSEND, SSEND -> ObjectTransfers.startSend(call, request);
      default -> throw refusal(call);
    }
  }

  @Override
  public void check(Call call) {
    if (isOfRecords(call)) {
      RecordCall.check(call);
      return;
    }
    boolean receives = Datatype.isObject(call.receiving().type());
    ObjectSlots.of(call.owner(), "buf", receives ? call.receiving() : call.sending());
    ObjectTransfers.checkEnvelope(call, call.operation());
  }

  @Override
  public int count(long bytes) {
    return ObjectMessage.count(bytes);
  }

  private static boolean isOfRecords(Call call) {
    return !Datatype.isObject(call.sending().type()) && !Datatype.isObject(call.receiving().type());
  }

  static RuntimeException refusal(Call call) {
    return Errors.raise(call.owner(), ErrorClass.TYPE, "this call does not take objects", null);
  }
}
