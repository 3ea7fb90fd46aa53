package diagnosis;

import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.List;
import mpi.MPIException;

/** The main class of the jobs. Its arguments name the programs to run, in that order. */
final class Main {
  private Main() {}

  public static void main(String[] args) throws Throwable {
    List<Case> cases = Arrays.stream(args).map(Case::named).toList();
    Api.init(cases.stream().anyMatch(each -> each.program().threads()));
    boolean isShared = cases.size() > 1;
    if (isShared) {
      // A busy launcher may cut the lines of a long output.
      System.setOut(new PrintStream(outputOf(Api.rank)));
    }
    for (Case each : cases) {
      run(each);
      if (isShared) {
        Api.barrier();
        System.out.println(each + " has ended");
      }
    }
    if (!cases.get(0).program().ownEnding()) {
      Api.finish();
    }
  }

  /** Returns the file to which a rank prints if it runs several programs. */
  static String outputOf(int rank) {
    return "rank-" + rank + ".txt";
  }

  private static void run(Case each) throws Throwable {
    try {
      each.method().invoke(null);
    } catch (InvocationTargetException wrapper) {
      if (each.program().is() == Outcome.REFUSED && wrapper.getCause() instanceof MPIException e) {
        String message = e.getMessage().replace('\n', ' ');
        System.out.printf("%s: rank %d at %s: %s%n", each, Api.rank, placeOf(e), message);
      } else {
        throw wrapper.getCause();
      }
    }
  }

  private static String placeOf(Throwable thrown) {
    return Arrays.stream(thrown.getStackTrace())
        .filter(frame -> frame.getClassName().startsWith(Main.class.getPackageName()))
        .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
        .findFirst()
        .orElseThrow();
  }
}
