package mpi4j.mpijava;

import static mpi4j.mpijava.World.WORLD;

import mpi.Datatype;
import mpi.Prequest;
import mpi.Request;

/** A send mode on the world, in its blocking, non-blocking and persistent form. */
enum Mode {
  STANDARD(WORLD::Send, WORLD::Isend, WORLD::Send_init),
  BUFFERED(WORLD::Bsend, WORLD::Ibsend, WORLD::Bsend_init),
  SYNCHRONOUS(WORLD::Ssend, WORLD::Issend, WORLD::Ssend_init),
  READY(WORLD::Rsend, WORLD::Irsend, WORLD::Rsend_init);

  interface Blocking {
    void send(Object buf, int offset, int count, Datatype type, int dest, int tag);
  }

  interface Starting<R> {
    R send(Object buf, int offset, int count, Datatype type, int dest, int tag);
  }

  final Blocking blocking;
  final Starting<Request> nonBlocking;
  final Starting<Prequest> persistent;

  Mode(Blocking blocking, Starting<Request> nonBlocking, Starting<Prequest> persistent) {
    this.blocking = blocking;
    this.nonBlocking = nonBlocking;
    this.persistent = persistent;
  }
}
