package mpi4j.launcher;

import static mpi4j.launcher.Commands.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** These files are only read. No job is started on their hosts. */
class MachinesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a:2\nb\n",
        "a\na\nb",
        "a\r\nb\r\na\r\n",
        "a:2\rb\r",
        "\uFEFFa : 2\n\n \t\n  b\u00a0\n",
        "# Zürich\nA slots=2 max_slots=4 # the big one\nB\n",
        "a cpu=2\nb\t1\n"
      })
  void readsTheFormsThatPeopleWrite(String text) throws IOException {
    assertEquals("{a=2, b=1}", read(text).slots().toString());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"1 | {a=1}", "3 | {a=2, b=1}", "4 | {a=2, b=1, c=1}", "9 | {a=5, b=2, c=2}"})
  void fillsTheSlotsInOrderAndThenAgain(int ranks, String expected) throws IOException {
    assertEquals(expected, read("a:2\nb\nc\n").place(ranks).toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"b c", "b,c", "b:0", "b:two", "b:99999999999", "-oOption", "b;c", "$(b)"})
  void refusesALineOfAnotherFormByItsNumber(String line) {
    assertContains(refusal(() -> read("a\n\n" + line + "\n")), "machines, line 3: ");
  }

  @Test
  void refusesAFileWithoutHosts() {
    assertContains(refusal(() -> read("# none yet\n")), "names no host");
  }

  @Test
  void refusesUtf16() throws IOException {
    Path file = Files.writeString(folder.resolve("machines"), "a\n", StandardCharsets.UTF_16);

    assertContains(refusal(() -> Machines.read(file)), "is not UTF-8 text");
  }

  private Machines read(String text) throws IOException {
    return Machines.read(Files.writeString(folder.resolve("machines"), text));
  }

  private static String refusal(Executable reading) {
    return assertThrows(UsageException.class, reading).getMessage();
  }
}
