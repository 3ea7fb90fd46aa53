package mpi4j.internal;

/**
 * The send or receive that a persistent request makes at each start. It holds handles of its own,
 * since the program may free its communicator and datatype.
 */
final class Persistence {
  private final Call call;
  private final Tracked comm;
  private final Datatype type;

  Persistence(Call call) {
    this.call = call;
    boolean lasts = call.owner() == Handles.WORLD || call.owner() == Handles.SELF;
    comm = new Tracked(lasts ? call.owner() : Environment.share(call.owner()), lasts);
    type = (call.operation() == Operation.RECV ? call.receiving() : call.sending()).type().share();
  }

  long comm() {
    return comm.handle;
  }

  void start(Request request) {
    call.again(comm.handle, type).start(request);
  }

  void free() {
    comm.free();
    type.free();
  }
}
