package mpi4j.profile;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import mpi4j.support.Job;
import mpi4j.support.Suite;
import mpi4j.support.TwoHosts;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Planted faults are found, and the program's calls are counted exactly. */
class FaultsTest {
  @TempDir Path folder;

  @Test
  void inOpenMpisApi() throws IOException {
    Written profile = findsTheFaults(Programs.OPENMPI, List.of("allReduce", "barrier", "recv"));
    String common =
        "split 1 0, allReduce 3 48, barrier 1 0, iRecv 10 0, iSend 10 120, waitAll 10 0,"
            + " sendInit 1 0, start 1 5, mProbe 1 0, mRecv 1 0, waitFor 1 0, sendRecvReplace 1 4,"
            + " allGather 1 8, new Win 1 0, fence 2 0, put 1 4, free 1 0, bcastObject 1 ?, sum 2 ?,"
            + " exchange 1 ?, sendReceive 1 ?, ";
    assertCalls(profile, 0, common + "bcast 1 32, send 20002 160032");
    assertCalls(profile, 1, common + "bcast 1 0, recv 20001 0");
    assertCalls(profile, 2, common + "bcast 1 0, recv 1 0");
  }

  @Test
  void inTheMpiJavaApi() throws IOException {
    Written profile = findsTheFaults(Programs.MPIJAVA, List.of("Allreduce", "Barrier", "Recv"));
    String common =
        "Split 1 0, Allreduce 3 48, Barrier 1 0, Irecv 11 0, Isend 10 120, Waitall 10 0,"
            + " Send_init 1 0, Start 1 5, Probe 1 0, Wait 2 0, Test 1 0, Sendrecv_replace 1 4,"
            + " Sendrecv 1 ?, Allgather 1 ?, ";
    assertCalls(profile, 0, common + "Bcast 1 32, Send 20002 160032");
    assertCalls(profile, 1, common + "Bcast 1 0, Recv 20001 0");
    assertCalls(profile, 2, common + "Bcast 1 0, Recv 1 0");
    long objects = profile.ofCalls(0, "bytesSent").get("Sendrecv");
    assertEquals(200_000, objects, 200);
    assertEquals(
        "{\"1\":" + (160_016 + 120 + 5 + 4 + objects) + ",\"2\":16}",
        profile.rank(0).get("bytesTo").toString());
  }

  @Test
  void acrossTwoHostsWhoseClocksDiffer() throws IOException {
    assumeTrue(Job.command("unshare", "--time", "true").run().status() == 0, "no time namespace");
    String script =
        "[ $(hostname) = alpha ] || set -- unshare --time --monotonic 1000 \"$@\"; exec \"$@\"";
    Job job =
        Job.command(
            "sh",
            "-c",
            script,
            "sh",
            Suite.java(),
            "-Dmpi4j.profile=" + folder,
            "-cp",
            Programs.OPENMPI.classPath(),
            "planted.Courses",
            "polls");
    try (TwoHosts hosts = TwoHosts.create()) {
      hosts.spread(job, 1).environment("MPI4J_MIXED_JOB", "0").run().assertSuccess();
    }
    Written profile = Written.in(folder);
    assertEquals(TwoHosts.NAMES.get(1), profile.rank(1).get("host").getAsString());
    assertEquals(Map.of("barrier", 3L, "send", 1L), profile.ofCalls(1, "count"));
    assertEquals(0, profile.line("barrier").get("lateRank").getAsInt());
    assertEquals(1, profile.line("test").get("lateRank").getAsInt());
    // The second clock is 1000 s ahead. Rank 1 enters its last barrier after two sleeps of rank 0.
    List<JsonObject> barriers = profile.events(1, "barrier");
    double start = barriers.get(barriers.size() - 1).get("ts").getAsDouble() / 1e6;
    assertTrue(start > 0.09 && start < profile.number(0, "seconds"), barriers::toString);
  }

  @Test
  void aVirtualThreadsReceiveIsOneCallThatLastsUntilItsMessageComes() throws IOException {
    Programs.OPENMPI
        .profiled(folder, "Courses", "virtual")
        .jdk(Suite.jdk(25))
        .ranks(2)
        .run()
        .assertSuccess();
    Written profile = Written.below(folder);
    assertEquals(Map.of("barrier", 3L, "recv", 1L), profile.ofCalls(0, "count"));
    assertEquals(1, profile.line("recv").get("lateRank").getAsInt());
    assertTrue(profile.line("recv").get("waitSeconds").getAsDouble() > 0.05, profile::toString);
    assertFalse(profile.summary().get("timelineIsSampled").getAsBoolean());
    assertEquals(3, profile.events(1, "barrier").size());
  }

  @Test
  void aPoolsMessagesAreNotTheProgramsOwn() throws IOException {
    Programs.OPENMPI.profiled(folder, "Courses", "pools").ranks(2).run().assertSuccess();
    for (int rank = 0; rank < 2; rank++) {
      Map<String, Long> counts = Written.below(folder).ofCalls(rank, "count");
      assertEquals(Set.of("barrier", "run", "MpiExecutor"), counts.keySet());
    }
  }

  @Test
  @Tag("stress")
  void aListeningThreadDoesNotHideASlowRank() throws IOException {
    Job.Result result =
        Programs.OPENMPI.profiled(folder, "Courses", "listens").ranks(2).run().assertSuccess();
    assertTrue(result.stderr().matches("(?s).*imbalance \\d\\d%: rank 1 .*"), result::toString);
    assertTrue(Written.below(folder).number(1, "waitSeconds") < 0.4, result::toString);
  }

  @Test
  @Tag("stress")
  void tenMillionCallsLeaveMemoryFlat() throws IOException {
    Job job = Programs.OPENMPI.profiled(folder, "Courses", "repeats").jvmOptions("-Xmx24m");
    Job.Result result = job.ranks(2).timeoutSeconds(120).run().assertSuccess();
    System.out.println("Growth in KiB: " + result.sortedLines());
    assertEquals(2, result.sortedLines().size());
    result.sortedLines().forEach(it -> assertTrue(Long.parseLong(it) < 16 << 10, result::toString));
    for (int rank = 0; rank < 2; rank++) {
      assertCalls(Written.below(folder), rank, "barrier 3 0, sendRecv 10000000 40000000");
    }
  }

  private Written findsTheFaults(Programs api, List<String> calls) throws IOException {
    Job.Result result = api.profiled(folder, "Faults").ranks(3).run().assertSuccess();
    String time = " +[\\d.]+ m?s +";
    for (String expected :
        List.of(
            "mpi4j: 3 ranks, [\\d.]+ m?s, \\d+% in MPI; report in mpi4j-profile/report.html",
            calls.get(0) + " at " + api.line("slow rank") + time + "ranks 0-1 waited for rank 2",
            calls.get(1)
                + " at "
                + api.line("collector")
                + time
                + "ranks 0, 2 waited for rank 1, which spent \\d+ ms in collections",
            calls.get(2) + " at " + api.line("late sender") + time + "ranks 1-2 waited for rank 0",
            "imbalance \\d+%: .*",
            "the job sent 200\\d\\d tiny messages of 8 bytes: .*")) {
      long found =
          Pattern.compile("(?m)^ *" + expected + "$").matcher(result.stderr()).results().count();
      assertEquals(1, found, () -> expected + " in " + result);
    }
    assertEquals(
        List.of("report.html", "summary.json", "trace.json"),
        Written.namesIn(folder.resolve(Written.FOLDER)));
    Written profile = Written.below(folder);
    assertTrue(profile.isComplete());
    assertTrue(profile.number(1, "causedByGcSeconds") > 0.2, profile.rank(1)::toString);
    for (int rank = 0; rank < 3; rank++) {
      JsonObject own = profile.rank(rank);
      assertTrue(profile.number(rank, "waitSeconds") > 0.25, own::toString);
      assertTrue(profile.number(rank, "seconds") - profile.number(rank, "mpiSeconds") > 0.19);
    }
    return profile;
  }

  /** Each call is given by its name, count and bytes, which are "?" for objects. */
  private static void assertCalls(Written profile, int rank, String expected) {
    Map<String, Long> counts = new TreeMap<>();
    Map<String, Long> bytes = new TreeMap<>(profile.ofCalls(rank, "bytesSent"));
    for (String call : expected.split(", ")) {
      String[] words = call.split(" (?=[\\d?])");
      counts.put(words[0], Long.parseLong(words[1]));
      if (!words[2].equals("?")) {
        bytes.put(words[0], Long.parseLong(words[2]));
      }
    }
    assertEquals(counts, profile.ofCalls(rank, "count"));
    assertEquals(bytes, profile.ofCalls(rank, "bytesSent"));
  }
}
