package mpi4j.profile;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlightRecordingTest {
  @TempDir Path folder;

  @Test
  void aRecordingThatStartsAfterInitGetsTheLongCallsWithoutAnySetting() throws IOException {
    Programs.OPENMPI.plain(folder, "Courses", "records").ranks(2).run().assertSuccess();
    assertEquals(List.of("calls.jfr"), Written.namesIn(folder));
    List<RecordedEvent> calls =
        RecordingFile.readAllEvents(folder.resolve("calls.jfr")).stream()
            .filter(it -> it.getEventType().getName().equals("mpi4j.Call"))
            .toList();
    assertTrue(calls.stream().allMatch(it -> it.getDuration().toMillis() >= 10), calls::toString);
    RecordedEvent send =
        calls.stream().filter(it -> it.getString("call").equals("sSend")).findAny().orElseThrow();
    assertEquals(
        List.of("COMM_WORLD", 0, 1, 8L),
        List.of("communicator", "rank", "peer", "bytesSent").stream()
            .map(send::<Object>getValue)
            .toList());
  }
}
