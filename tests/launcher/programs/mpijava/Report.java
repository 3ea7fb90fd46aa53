import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import mpi.MPI;

/** Each rank says what it was started with. */
public class Report {
  public static void main(String[] given) throws IOException {
    String[] own = MPI.Init(given);
    int rank = MPI.COMM_WORLD.Rank();
    StringBuilder report = new StringBuilder();
    for (String fact :
        List.of(
            "size=" + MPI.COMM_WORLD.Size(),
            "given=" + String.join("|", given).replace("\n", "\\n"),
            "own=" + String.join("|", own).replace("\n", "\\n"),
            "cores=" + Runtime.getRuntime().availableProcessors(),
            "folder=" + Path.of("").toRealPath(),
            "greeting=" + System.getProperty("greeting"),
            "frames=" + new Throwable().getStackTrace().length,
            "systemLoader=" + (Report.class.getClassLoader() == ClassLoader.getSystemClassLoader()),
            "opensLang="
                + Object.class.getModule().isOpen("java.lang", Report.class.getModule()))) {
      report.append(rank + " " + fact + "\n");
    }
    if (rank == 0 && Boolean.getBoolean("reads")) {
      report.append("0 input=" + new String(System.in.readAllBytes()).strip() + "\n");
    }
    if (Boolean.getBoolean("collector")) {
      String name = ManagementFactory.getGarbageCollectorMXBeans().get(0).getName();
      report.append(rank + " collector=" + name + "\n");
    }
    System.out.print(report);
    if (rank == 0 && Boolean.getBoolean("streams")) {
      System.out.print("above\n\nbelow\n");
      System.err.print("complaint\n");
    }
    MPI.Finalize();
  }
}
