package diagnosis;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import mpi4j.support.Job;
import mpi4j.support.Library;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Every {@link Program} ends as its annotation says. */
class ProgramsTest {
  @TempDir static Path folders;

  @TestFactory
  Stream<DynamicTest> aProgramOfEachKindGetsItsVerdict() {
    return oneJobEach(Case.all().filter(each -> each.program().quick()));
  }

  /** The correct ones too, since what another program sends could hide a false report of types. */
  @TestFactory
  @Tag("stress")
  Stream<DynamicTest> allOtherProgramsGetTheirVerdicts() {
    return oneJobEach(
        Case.all()
            .filter(each -> !each.program().quick() && each.program().is() != Outcome.REFUSED));
  }

  @TestFactory
  Stream<DynamicTest> theCheckThrowsAtTheWrongCallAndNamesTheOtherSide() throws IOException {
    return Stream.concat(oneJob(having(Outcome.REFUSED, 2)), oneJob(having(Outcome.REFUSED, 4)));
  }

  @TestFactory
  Stream<DynamicTest> correctProgramsPassByDefault() throws IOException {
    return oneJob(having(Outcome.CORRECT, 4));
  }

  @TestFactory
  Stream<DynamicTest> correctProgramsPassTheCheck() throws IOException {
    return oneJob(having(Outcome.CORRECT, 4), Jobs.CHECK);
  }

  private static List<Case> having(Outcome outcome, int ranks) {
    List<Case> cases = Case.all().filter(each -> each.program().is() == outcome).toList();
    return cases.stream().filter(each -> each.program().ranks() == ranks).toList();
  }

  private static Stream<DynamicTest> oneJobEach(Stream<Case> cases) {
    return cases.map(
        each ->
            dynamicTest(
                each.toString(),
                () -> {
                  Library[] others = each.program().notOn();
                  assumeFalse(
                      others.length > 0 && Library.isOneOf(others), "it ends otherwise here");
                  Reports.assertRuns(each, Jobs.of(each).folder(newFolder()));
                }));
  }

  private static Stream<DynamicTest> oneJob(List<Case> cases, String... jvmOptions)
      throws IOException {
    if (cases.isEmpty()) {
      return Stream.empty();
    }
    Path folder = newFolder();
    Job.Result result = Jobs.of(cases).folder(folder).jvmOptions(jvmOptions).run();
    Reports.assertAtMostSuspected(result.assertSuccess());
    List<String> lines = new ArrayList<>();
    for (int rank = 0; rank < cases.get(0).program().ranks(); rank++) {
      lines.addAll(Files.readAllLines(folder.resolve(Main.outputOf(rank))));
    }
    return cases.stream().map(each -> dynamicTest(each.toString(), () -> assertPart(each, lines)));
  }

  private static Path newFolder() throws IOException {
    return Files.createTempDirectory(folders, "job");
  }

  private static void assertPart(Case part, List<String> lines) {
    assertEquals(part.program().ranks(), Collections.frequency(lines, part + " has ended"));
    String own = lines.stream().filter(line -> line.startsWith(part + ":")).collect(joining("\n"));
    Says.assertAll(part, own, own);
  }
}
