package mpi4j.internal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The engine's profile. Only a job that has a {@link Span} loads this. */
final class Profile {
  static {
    Bridge.bind(Profile.class);
  }

  static final boolean IS_MPIJAVA = Api.current().isMpiJava();

  private static final Map<String, Integer> NUMBERS = new ConcurrentHashMap<>();

  private Profile() {}

  /** Has the job leave a profile in the folder of the settings. Call before Init. */
  static void prepare() {
    try (InputStream page = Profile.class.getResourceAsStream("profile/report.html")) {
      prepare0(Settings.profile(), new String(page.readAllBytes(), StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw Library.failure("cannot read the page of the profile from the jar", e);
    }
  }

  /** Opens a span on this thread, and returns whether it is not within another. */
  static boolean enter(String name) {
    Integer number = NUMBERS.get(name);
    if (number == null) {
      number = number(name);
      NUMBERS.put(name, number);
    }
    return enterNamed(Frame.thread(), number);
  }

  private static native void prepare0(String folder, String page);

  private static native int number(String name);

  private static native boolean enterNamed(long thread, int number);

  static native boolean enterUnnamed(long thread);

  static native boolean enterCall(long thread, long owner, int routine, int form, int tag);

  /** Returns the open span's name, communicator, bytes sent and peer. */
  static native String[] describe(long thread);

  static native void leave(long thread);
}
