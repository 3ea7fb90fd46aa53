package mpi4j.internal.objects;

import static mpi4j.internal.Operation.PROBE;
import static mpi4j.internal.Operation.RECV;
import static mpi4j.internal.Operation.SEND;

import java.nio.ByteBuffer;
import mpi4j.internal.Call;
import mpi4j.internal.Communicators;
import mpi4j.internal.Datatype;
import mpi4j.internal.Handles;

/**
 * Messages between the ranks of one collective call, which no receive of the program can match.
 * They travel on the hidden communicator, or where there is none on a duplicate for this call.
 */
final class Channel implements AutoCloseable {
  private final long comm;
  private final long carrier;
  private final int[] tags;

  /** All ranks make one together. Each sends with its entry of {@code tags}. */
  Channel(long comm, int[] tags) {
    this.comm = comm;
    this.tags = tags;
    carrier = Communicators.isWithinHidden(comm) ? Handles.HIDDEN : Communicators.duplicate(comm);
  }

  void send(ByteBuffer message, int to) {
    int tag = tags[Communicators.rank(comm)];
    int peer = onCarrier(to);
    Call.of(SEND, carrier).send(message, 0, message.limit(), Datatype.ENCODED).to(peer, tag).run();
  }

  /** Returns the next message from a rank, in scratch memory that the caller releases. */
  ByteBuffer receive(int from) {
    int peer = onCarrier(from);
    int bytes = (int) Call.of(PROBE, carrier).from(peer, tags[from]).run();
    ByteBuffer message = Scratch.allocate(bytes);
    try {
      Call.of(RECV, carrier)
          .receive(message, 0, bytes, Datatype.ENCODED)
          .from(peer, tags[from])
          .run();
      return message;
    } catch (RuntimeException e) {
      Scratch.release(message);
      throw e;
    }
  }

  @Override
  public void close() {
    if (carrier != Handles.HIDDEN) {
      Communicators.free(carrier);
    }
  }

  private int onCarrier(int rank) {
    return carrier == Handles.HIDDEN ? Communicators.worldRank(comm, rank) : rank;
  }
}
