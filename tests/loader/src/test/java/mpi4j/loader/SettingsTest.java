package mpi4j.loader;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import mpi.MPI;
import mpi.MPIException;
import mpi4j.internal.Settings;
import mpi4j.support.Job;
import org.junit.jupiter.api.Test;

class SettingsTest {
  /** Tries Init with each NAME=VALUE in turn, and prints why it is refused. */
  static final class TryEach {
    public static void main(String[] settings) {
      for (String setting : settings) {
        String[] parts = setting.split("=", 2);
        System.setProperty(parts[0], parts[1]);
        try {
          MPI.Init(new String[0]);
        } catch (MPIException refused) {
          System.out.println(refused.getMessage().substring(refused.getMessage().indexOf("-D")));
        }
        System.clearProperty(parts[0]);
      }
    }
  }

  /** Prints the settings in force. */
  static final class Show {
    public static void main(String[] args) {
      MPI.Init(args);
      System.out.println(
          List.of(
              Settings.pin(),
              Settings.checkTypes(),
              Settings.mpjArguments(),
              Settings.maxObjectBytes(),
              Settings.threadLevel()));
      MPI.Finalize();
    }
  }

  @Test
  void initRefusesABadValueWithItsNameAndWhatIsAllowed() {
    String bytes = "-Dmpi4j.maxObjectBytes must be a whole number from 1 to 2000000000, but is ";
    Job job =
        Job.of(
            TryEach.class,
            "mpi4j.pin=no",
            "mpi4j.checkTypes=0",
            "mpi4j.mpjArguments=",
            "mpi4j.threadLevel=2",
            "mpi4j.tmpdir=",
            "mpi4j.maxObjectBytes=3000000000",
            "mpi4j.maxObjectBytes=2000000001",
            "mpi4j.maxObjectBytes=0",
            "mpi4j.maxObjectBytes=1g");
    assertEquals(
        List.of(
            "-Dmpi4j.pin must be one of true, false, but is 'no'",
            "-Dmpi4j.checkTypes must be one of true, false, but is '0'",
            "-Dmpi4j.mpjArguments must be one of true, false, but is ''",
            "-Dmpi4j.threadLevel must be one of single, funneled, serialized, multiple, but is '2'",
            "-Dmpi4j.tmpdir must be a folder that exists, but is ''",
            bytes + "'3000000000'",
            bytes + "'2000000001'",
            bytes + "'0'",
            bytes + "'1g'"),
        job.ranks(1).run().assertSuccess().stdout().lines().toList());
  }

  @Test
  void wordsCountInAnyCaseAndAnUnknownNameIsReported() {
    Job.Result result =
        Job.of(Show.class)
            .jvmOptions("-Dmpi4j.pin=FALSE", "-Dmpi4j.checkTypes=False", "-Dmpi4j.checktypes=true")
            .jvmOptions("-Dmpi4j.mpjArguments=tRUE", "-Dmpi4j.threadLevel=Funneled")
            .jvmOptions("-Dmpi4j.maxObjectBytes=2000000000")
            .ranks(1)
            .run()
            .assertSuccess();
    assertEquals("[false, false, true, 2000000000, 1]\n", result.stdout());
    assertEquals(
        List.of("mpi4j: -Dmpi4j.checktypes is ignored"),
        result.stderr().lines().map(line -> line.split(": the settings are ")[0]).toList());
  }
}
