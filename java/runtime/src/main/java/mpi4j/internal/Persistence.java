package mpi4j.internal;

/**
 * The call that a persistent request makes at each start. It holds handles of its own, since the
 * program may free its communicator and datatypes.
 */
final class Persistence {
  private final Call call;
  private final Tracked comm;

  /** Takes over a call that has been checked. */
  Persistence(Call call) {
    this.call = call;
    long owner = call.owner();
    if (!call.operation().isMessage()) {
      // Ranks may start their persistent collectives in different orders.
      comm = new Tracked(Communicators.duplicate(owner), false);
    } else if (owner == Handles.WORLD || owner == Handles.SELF) {
      comm = new Tracked(owner, true);
    } else {
      comm = new Tracked(Environment.share(owner), false);
    }
    call.sending().retain();
    call.receiving().retain();
  }

  long comm() {
    return comm.handle;
  }

  void start(Request request) {
    call.again(comm.handle).start(request);
  }

  void free() {
    comm.free();
    call.sending().free();
    call.receiving().free();
  }
}
