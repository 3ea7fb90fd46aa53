package mpi4j.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What {@code --check} knows of a send or a receive from its start until the program has heard of
 * its end. The engine makes all other checks, but it does not see when that is.
 */
final class Check {
  static final boolean IS_ON = Settings.checks();

  private static final int MOST_FAULTS = 10;

  /** The receives that the program has not waited for, each as a sentence. */
  private static final Map<Check, String> UNWAITED =
      Collections.synchronizedMap(new LinkedHashMap<>());

  private final String site = Diagnosis.lastSite();

  // Those of a send whose buffer must stay as it is. The program may free its datatype.
  private Side sent;
  private Datatype type;
  private long fingerprint;

  private Check() {}

  /** Returns the check of a call that has just been started, or null if it needs none. */
  static Check of(Call call) {
    Side got = call.receiving();
    Side sent = call.sending();
    Check check = new Check();
    switch (call.operation()) {
      case RECV -> {
        if (got.type() == Datatype.ENCODED || call.source() == Numbering.PROC_NULL) {
          return null;
        }
        String source = call.source() < 0 ? "any rank" : "rank " + call.source();
        String tag = call.receiveTag() < 0 ? "any tag" : "tag " + call.receiveTag();
        String receive = "the receive from " + source + " with " + tag;
        UNWAITED.put(
            check, receive + " that was started at " + check.site + " was never waited for");
      }
      case SEND, BSEND, SSEND -> {
        if (Api.current().isMpiJava()
            || sent.type().base() == Object.class
            || call.destination() == Numbering.PROC_NULL) {
          return null;
        }
        check.sent = sent;
        check.type = sent.type().share();
        check.fingerprint = check.fingerprint();
      }
      default -> {
        return null;
      }
    }
    return check;
  }

  private long fingerprint() {
    return Call.of(Operation.FINGERPRINT, Handles.NULL)
        .send(sent.buffer(), sent.offset(), sent.longCount(), type)
        .run();
  }

  /** For a request whose end the program has been told of. Throws if its buffer has changed. */
  void conclude(long owner) {
    boolean hasChanged = sent != null && fingerprint() != fingerprint;
    forget();
    if (hasChanged) {
      throw Errors.raise(
          owner,
          ErrorClass.BUFFER,
          "the buffer was changed while the send that was started at " + site + " used it",
          null);
    }
  }

  /** For a request that the program has freed or cancelled. */
  void forget() {
    if (sent == null) {
      UNWAITED.remove(this);
    } else {
      type.free();
    }
  }

  /** For Finalize: throws if there are receives that nobody has waited for, or other faults. */
  static void ensureNoFault(String[] others) {
    List<String> faults = new ArrayList<>(UNWAITED.values());
    Collections.addAll(faults, others);
    List<String> distinct = faults.stream().distinct().limit(MOST_FAULTS).toList();
    if (!distinct.isEmpty()) {
      throw Errors.raise(ErrorClass.OTHER, String.join("; ", distinct));
    }
  }
}
