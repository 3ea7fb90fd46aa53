package mpi4j.internal;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Threshold;

/** A call of the program in a flight recording. */
@Name("mpi4j.Call")
@Label("MPI Call")
@Category("MPI")
@Threshold("10 ms")
final class CallEvent extends Event {
  @Label("Call")
  String call;

  @Label("Communicator")
  @Description("The name of the communicator, window or file")
  String communicator;

  @Label("Rank")
  int rank;

  @Label("Peer")
  @Description("The destination, or else the source, as a rank of the world, or -1")
  int peer;

  @Label("Bytes Sent")
  @DataAmount
  long bytesSent;

  /** Returns one that has begun, or null if no recording wants it. */
  static Object start() {
    CallEvent event = new CallEvent();
    event.begin();
    return event.isEnabled() ? event : null;
  }

  /** Call while the thread's span is still open. */
  void finish() {
    end();
    if (shouldCommit()) {
      String[] facts = Profile.describe(Frame.thread());
      call = facts[0];
      communicator = facts[1];
      bytesSent = Long.parseLong(facts[2]);
      peer = Integer.parseInt(facts[3]);
      rank = Lifecycle.worldRank();
      commit();
    }
  }
}
