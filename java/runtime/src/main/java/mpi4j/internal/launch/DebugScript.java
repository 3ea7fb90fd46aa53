package mpi4j.internal.launch;

import java.io.IOException;
import java.util.List;
import mpi4j.internal.loader.DebuggedRank;
import mpi4j.internal.loader.Host;

/** The part of the ranks' script that makes one of them wait for a debugger. */
final class DebugScript {
  /** A word for the {@code java} command, which is nothing on the other ranks. */
  static final String JVM_OPTION = "$mpi4j_agent";

  private DebugScript() {}

  /** Only the rank knows which host it is on, so it is the one that says how to attach. */
  static String of(DebuggedRank debugged) throws IOException {
    String ownHost = Host.name();
    String waits = "mpi4j: rank " + debugged.rank() + " waits for a debugger";
    String attach = "jdb -attach " + debugged.address();
    String forward = "ssh -N -L " + debugged.port() + ":" + debugged.address() + " $host";
    String commands =
        ("mpi4j_agent=%s; host=$(uname -n); if [ \"$host\" = %s ]; then echo \"%s\";"
                + " else echo \"%s\"; fi >&2")
            .formatted(
                debugged.jvmOption(),
                Shell.join(List.of(ownHost)),
                waits + ". Attach with: " + attach,
                waits + " on $host. Forward its port with: " + forward + ", then: " + attach);
    return "mpi4j_agent=; " + debugged.onThisRank(commands);
  }
}
