package mpi4j.internal.loader;

import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A rank that waits for a debugger. Its port is on loopback, since JDWP admits anybody. */
public record DebuggedRank(int rank, int port) {
  /** The system property that names the rank, as {@code RANK[:PORT]}. */
  public static final String PROPERTY = "mpi4j.debug";

  /** Matches the options that give a JVM the debugger's agent. */
  public static final String AGENT = "-agentlib:jdwp.*|-Xrunjdwp.*";

  private static final String LOOPBACK = "127.0.0.1";
  private static final int DEFAULT_PORT = 5005;
  private static final int LAST_PORT = 65_535;
  private static final Pattern FORM = Pattern.compile("([0-9]{1,9})(?::([0-9]{1,5}))?");

  /** The state of a connection in Linux's tables of sockets. */
  private static final String ESTABLISHED = "01";

  /**
   * Reads {@code RANK[:PORT]}.
   *
   * @param option what the error calls the text
   * @throws IllegalArgumentException if the text has another form
   */
  public static DebuggedRank parse(String option, String text) {
    Matcher parts = FORM.matcher(text);
    if (parts.matches()) {
      int port = parts.group(2) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(2));
      if (port >= 1 && port <= LAST_PORT) {
        return new DebuggedRank(Integer.parseInt(parts.group(1)), port);
      }
    }
    throw new IllegalArgumentException(
        "%s must be RANK or RANK:PORT, with a rank from 0 and a port from 1 to %d, but is '%s'"
            .formatted(option, LAST_PORT, text));
  }

  /** Returns a command of the shell that runs more commands on this rank alone. */
  public String onThisRank(String commands) {
    return "if [ " + RankEnvironment.rank() + " = " + rank + " ]; then " + commands + "; fi; ";
  }

  /** Returns the option with which a JVM waits for a debugger before it runs any code. */
  public String jvmOption() {
    return "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=" + address();
  }

  /** Returns where the rank listens, as seen from its own host. */
  public String address() {
    return LOOPBACK + ":" + port;
  }

  /** Throws unless a rank on this host could listen on the port. */
  public void ensurePortIsFree() throws IOException {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(LOOPBACK, port));
    } catch (BindException e) {
      throw new IOException(
          "rank %d cannot wait for a debugger on port %d (%s): name another, as in %d:PORT"
              .formatted(rank, port, e.getMessage(), rank),
          e);
    }
  }

  /** Returns whether a debugger is connected to the rank, which must be on this host. */
  public boolean isAttached() {
    String ending = ":%04X".formatted(port);
    for (String table : List.of("/proc/net/tcp", "/proc/net/tcp6")) {
      try {
        for (String row : Files.readAllLines(Path.of(table))) {
          // The row's number, the local address, the remote address and the state.
          String[] fields = row.strip().split(" +");
          if (fields[1].endsWith(ending) && fields[3].equals(ESTABLISHED)) {
            return true;
          }
        }
      } catch (IOException absent) {
        // A kernel without IPv6 has no table for it.
      }
    }
    return false;
  }
}
