package mpi4j;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.HashSet;
import java.util.Set;

/**
 * A handle that is freed when its holder has been collected. The collector only queues it: the next
 * thread to make such a handle frees it, and even that calls no MPI.
 */
public class Tracked {
  /** These objects are small and what they hold is not, so their number must prompt collections. */
  private static final int LEAST_BEFORE_COLLECTION = 1 << 15;

  private static final ReferenceQueue<Tracked> COLLECTED = new ReferenceQueue<>();
  private static final Set<Claim> CLAIMS = new HashSet<>();
  private static int leastSinceCollection;

  final long handle;
  private final Claim claim;

  private static final class Claim extends PhantomReference<Tracked> {
    final long handle;

    Claim(Tracked holder) {
      super(holder, COLLECTED);
      handle = holder.handle;
    }
  }

  /** Takes over a handle, unless it is predefined. */
  Tracked(long handle, boolean predefined) {
    this.handle = handle;
    claim = predefined ? null : claim(this);
  }

  /** Returns whether this exists from the start, and so is never freed. */
  public final boolean isPredefined() {
    return claim == null;
  }

  /** Frees the handle, unless it is freed or predefined. */
  public final void free() {
    if (claim != null) {
      release(claim);
    }
  }

  private static synchronized Claim claim(Tracked holder) {
    for (Object dead = COLLECTED.poll(); dead != null; dead = COLLECTED.poll()) {
      release((Claim) dead);
    }
    leastSinceCollection = Math.min(leastSinceCollection, CLAIMS.size());
    if (CLAIMS.size() >= Math.max(LEAST_BEFORE_COLLECTION, 2 * leastSinceCollection)) {
      System.gc();
      leastSinceCollection = CLAIMS.size();
    }
    Claim claim = new Claim(holder);
    CLAIMS.add(claim);
    return claim;
  }

  private static synchronized void release(Claim claim) {
    if (CLAIMS.remove(claim)) {
      Environment.release(claim.handle);
    }
  }
}
