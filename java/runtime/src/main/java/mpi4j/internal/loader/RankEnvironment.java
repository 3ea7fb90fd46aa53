package mpi4j.internal.loader;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What mpi4j's own launchers tell the ranks that they start. The user's choices come first. */
public final class RankEnvironment {
  /** Keeps Open MPI from writing a message that is too long past the end of its receive buffer. */
  private static final String RDMA = "pml_ob1_max_rdma_per_request";

  /** Zero, in a spelling by which the engine knows that every rank of the job has it. */
  private static final String NO_RDMA = "00";

  /** A parameter file has {@code NAME = VALUE}, and a tuning file {@code --mca NAME VALUE}. */
  private static final Pattern RDMA_IN_FILE =
      Pattern.compile("(?m)^[^#\\n]*\\b" + RDMA + "[ \\t=]+\"?(\\w+)");

  private RankEnvironment() {}

  /** Returns the word for a rank's number in its shell script, under any launcher. */
  public static String rank() {
    String word = "$SLURM_PROCID";
    for (int i = Launcher.RANK_VARIABLES.length - 1; i >= 0; i--) {
      word = "${" + Launcher.RANK_VARIABLES[i] + ":-" + word + "}";
    }
    return '"' + word + '"';
  }

  /**
   * Returns the start of a rank's shell script, which says that all ranks run mpi4j. It is empty if
   * the user's options for the MPI launcher add other programs.
   */
  public static String script(List<String> userOptions) {
    return userOptions.stream().anyMatch(word -> word.matches(":|--?(app|configfile)(=.*)?"))
        ? ""
        : "export MPI4J_MIXED_JOB=${MPI4J_MIXED_JOB:-0}; ";
  }

  /** Returns the options that the MPI launcher needs beside the user's. */
  public static List<String> options(Mpiexec mpiexec, List<String> userOptions) throws IOException {
    if (!mpiexec.isOpenMpi()
        || System.getenv("OMPI_MCA_" + RDMA) != null
        || userOptions.stream().anyMatch(word -> word.matches("(OMPI_MCA_)?" + RDMA + "(=.*)?"))) {
      return List.of();
    }
    // A file's value is passed on, since the engine sets the parameter if the environment lacks it.
    Optional<String> inFile =
        parameterFiles(mpiexec, userOptions).stream().flatMap(RankEnvironment::rdmaIn).findFirst();
    return List.of("--mca", RDMA, inFile.orElse(NO_RDMA));
  }

  /** Returns the usual places of Open MPI's parameter files, the strongest first. */
  private static List<Path> parameterFiles(Mpiexec mpiexec, List<String> userOptions)
      throws IOException {
    List<String> lists = new ArrayList<>();
    for (int i = 1; i < userOptions.size(); i++) {
      if (userOptions.get(i - 1).matches("--?(tune|am)|mca_base_param_files")) {
        lists.add(userOptions.get(i));
      }
    }
    String named = System.getenv("OMPI_MCA_mca_base_param_files");
    if (named != null) {
      lists.add(named);
    } else {
      String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
      Path bin = mpiexec.executable().toRealPath().getParent();
      lists.add(home + "/.openmpi/mca-params.conf");
      lists.add(
          bin.equals(Path.of("/usr/bin"))
              ? "/etc/openmpi/openmpi-mca-params.conf"
              : bin + "/../etc/openmpi-mca-params.conf");
    }
    return lists.stream().flatMap(list -> Stream.of(list.split("[,:]"))).map(Path::of).toList();
  }

  /** Returns the last value that a file gives the parameter, if any. */
  private static Stream<String> rdmaIn(Path file) {
    try {
      String text = Files.readString(file, StandardCharsets.ISO_8859_1);
      return RDMA_IN_FILE
          .matcher(text)
          .results()
          .map(it -> it.group(1))
          .reduce((a, b) -> b)
          .stream();
    } catch (IOException absent) {
      return Stream.empty();
    }
  }
}
