package mpi4j.internal;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import mpi4j.internal.launch.Relaunch;
import mpi4j.internal.loader.DebuggedRank;
import mpi4j.internal.loader.EmbeddedMpich;
import mpi4j.internal.loader.Loader;
import mpi4j.internal.loader.Mpiexec;

/** The system properties {@code mpi4j.*}: their names, allowed values and defaults. */
public final class Settings {
  /** The words for the thread levels, in the order of {@link Numbering}. */
  public static final List<String> THREAD_LEVELS =
      List.of("single", "funneled", "serialized", "multiple");

  private static final String CHECK = "mpi4j.check";
  private static final String CHECK_TYPES = "mpi4j.checkTypes";
  private static final String MAX_OBJECT_BYTES = "mpi4j.maxObjectBytes";
  private static final String MPJ_ARGUMENTS = "mpi4j.mpjArguments";
  private static final String PIN = "mpi4j.pin";
  private static final String PROFILE = "mpi4j.profile";
  private static final String RANKS = "mpi4j.ranks";
  private static final String THREAD_LEVEL = "mpi4j.threadLevel";
  private static final String TMPDIR = Loader.TMPDIR;

  private static final List<String> NAMES =
      List.of(
          CHECK,
          CHECK_TYPES,
          DebuggedRank.PROPERTY,
          Mpiexec.PROPERTY,
          MAX_OBJECT_BYTES,
          MPJ_ARGUMENTS,
          PIN,
          PROFILE,
          RANKS,
          THREAD_LEVEL,
          TMPDIR);

  private static final String PREFIX = "mpi4j.";

  /** mpi4j's own test suites keep their properties here. */
  private static final String TEST_PREFIX = "mpi4j.test.";

  private static final List<String> BOOLEANS = List.of("true", "false");
  private static final int DEFAULT_OBJECT_BYTES = 1280 << 20;
  private static final int MOST_OBJECT_BYTES = 2_000_000_000;
  private static final int MOST_RANKS = 999_999_999;

  private Settings() {}

  /** Returns whether the checks that cost time are on. */
  public static boolean checks() {
    return Boolean.parseBoolean(value(CHECK, "false"));
  }

  /** Returns whether a buffer's element type must be the datatype's. */
  public static boolean checkTypes() {
    return Boolean.parseBoolean(value(CHECK_TYPES, "true"));
  }

  /** As {@link Mpiexec#find}, whose failure names the property if that has chosen the launcher. */
  public static Mpiexec launcher() throws IOException {
    try {
      return Mpiexec.find();
    } catch (IOException missing) {
      String named = System.getProperty(Mpiexec.PROPERTY, "");
      if (named.isEmpty() || named.equalsIgnoreCase(EmbeddedMpich.NAME)) {
        throw missing;
      }
      String rule = mustBe(Mpiexec.PROPERTY, "a program on PATH or the path of one", named);
      throw new IOException("cannot find the MPI launcher " + named + ": " + rule, missing);
    }
  }

  /** Returns the length of the longest message of objects. */
  public static int maxObjectBytes() {
    return Integer.parseInt(value(MAX_OBJECT_BYTES, Integer.toString(DEFAULT_OBJECT_BYTES)));
  }

  /** Returns whether the launcher has put MPJ Express's three arguments in front. */
  public static boolean mpjArguments() {
    return Boolean.parseBoolean(value(MPJ_ARGUMENTS, "false"));
  }

  /** Returns whether large arrays may go to MPI in place. */
  public static boolean pin() {
    return Boolean.parseBoolean(value(PIN, "true"));
  }

  /** Returns the folder for the job's profile, or null if it makes none. */
  static String profile() {
    String folder = System.getProperty(PROFILE, "false");
    if (folder.equalsIgnoreCase("false")) {
      return null;
    }
    return folder.isEmpty() || folder.equalsIgnoreCase("true") ? "mpi4j-profile" : folder;
  }

  /** Returns the number of ranks that these properties ask for, or 0. They must be valid. */
  public static int ranks(Properties properties) {
    return Integer.parseInt(properties.getProperty(RANKS, "0"));
  }

  /** Returns the thread level that the mpiJava API asks for. */
  public static int threadLevel() {
    return THREAD_LEVELS.indexOf(value(THREAD_LEVEL, "multiple").toLowerCase(Locale.ROOT));
  }

  /** Reports the unknown properties of this JVM, and throws if a known one has a bad value. */
  public static void check() {
    for (String name : System.getProperties().stringPropertyNames()) {
      if (NAMES.contains(name)) {
        value(name, null);
      } else if (name.regionMatches(true, 0, PREFIX, 0, PREFIX.length())
          && !name.startsWith(TEST_PREFIX)
          && !name.equals(Relaunch.IS_RANK)) {
        System.err.println(
            "mpi4j: -D" + name + " is ignored: the settings are " + String.join(", ", NAMES));
      }
    }
    String folder = System.getProperty(TMPDIR);
    // From JDK 25 on, a file without a name is the working folder.
    if (folder != null && (folder.isEmpty() || !new File(folder).isDirectory())) {
      throw Library.failure(mustBe(TMPDIR, "a folder that exists", folder), null);
    }
  }

  /** For launchers: returns why a rank on any host would refuse these properties, or null. */
  public static String objection(Properties properties) {
    for (String name : NAMES) {
      String value = properties.getProperty(name);
      String objection = value == null ? null : objection(name, value);
      if (objection != null) {
        return objection;
      }
    }
    return null;
  }

  private static String objection(String name, String value) {
    return switch (name) {
      case CHECK, CHECK_TYPES, MPJ_ARGUMENTS, PIN -> unlessOneOf(BOOLEANS, name, value);
      case THREAD_LEVEL -> unlessOneOf(THREAD_LEVELS, name, value);
      case MAX_OBJECT_BYTES -> unlessUpTo(MOST_OBJECT_BYTES, name, value);
      case RANKS -> unlessUpTo(MOST_RANKS, name, value);
      default -> null;
    };
  }

  private static String value(String name, String byDefault) {
    String value = System.getProperty(name, byDefault);
    String objection = objection(name, value);
    if (objection != null) {
      throw Library.failure(objection, null);
    }
    return value;
  }

  private static String unlessOneOf(List<String> words, String name, String value) {
    return words.contains(value.toLowerCase(Locale.ROOT))
        ? null
        : mustBe(name, "one of " + String.join(", ", words), value);
  }

  private static String unlessUpTo(int most, String name, String value) {
    int number;
    try {
      number = Integer.parseInt(value);
    } catch (NumberFormatException notAnInt) {
      number = 0;
    }
    return number >= 1 && number <= most
        ? null
        : mustBe(name, "a whole number from 1 to " + most, value);
  }

  private static String mustBe(String name, String allowed, String value) {
    return "-D" + name + " must be " + allowed + ", but is '" + value + "'";
  }
}
