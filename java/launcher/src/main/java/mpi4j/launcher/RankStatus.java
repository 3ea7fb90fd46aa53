package mpi4j.launcher;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import mpi4j.internal.loader.StatusSocket;

/**
 * What a rank has told {@code mpi4j status}.
 *
 * @param pid its process, or 0 if it has not even taken the connection
 * @param threads those that wait in MPI, else one, or none if the rank does not answer
 */
record RankStatus(String job, int rank, long pid, List<Activity> threads) {
  private static final Pattern LINE =
      Pattern.compile(
          "(?<size>\\d{1,9})\t\\d+\t(?<program>[^\t]*)\t(?<seconds>\\d{1,18})(?:\\.\\d*)?"
              + "\t(?<call>[^\t]*)\t(?<place>[^\t]*)");

  /** Characters that could steer a terminal, or change the order in which it shows text. */
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}&&[^\t\n]]");

  /** One line of an answer. */
  record Activity(int jobSize, String program, long seconds, String call, String place) {}

  static RankStatus ask(StatusSocket socket) {
    StatusSocket.Reply reply = socket.ask();
    if (reply == null) {
      return new RankStatus(socket.job(), socket.rank(), 0, List.of());
    }
    String text = UNPRINTABLE.matcher(reply.text()).replaceAll("");
    List<Activity> threads =
        text.lines().map(LINE::matcher).filter(Matcher::matches).map(RankStatus::read).toList();
    return new RankStatus(socket.job(), socket.rank(), reply.pid(), threads);
  }

  private static Activity read(Matcher line) {
    return new Activity(
        Integer.parseInt(line.group("size")),
        line.group("program"),
        Long.parseLong(line.group("seconds")),
        line.group("call"),
        line.group("place"));
  }

  /** Returns whether the rank is known to be a process of this user. */
  boolean isOwn() {
    return pid != 0;
  }

  /** Returns what ranks that are alike have in common. */
  List<List<String>> state() {
    return threads.stream().map(thread -> List.of(thread.call(), thread.place())).toList();
  }
}
