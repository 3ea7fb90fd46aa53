package mpi4j.internal;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;

/**
 * A handle that is freed when its holder has been collected. The next thread to make such a handle
 * frees it, and even that calls no MPI.
 */
public class Tracked {
  /** These objects are small and what they hold is not, so their number must prompt collections. */
  private static final int LEAST_BEFORE_COLLECTION = 1 << 15;

  /** The name of the thread that ends {@link Leases}. */
  static final String CLEANER_THREAD = "mpi4j-cleaner";

  private static final ReferenceQueue<Tracked> COLLECTED = new ReferenceQueue<>();

  /** The head of a ring of all unfreed handles. Its lock guards the ring and the two counts. */
  private static final Claim RING = new Claim(null, 0);

  private static int live;
  private static int leastSinceCollection;

  final long handle;
  private final Claim claim;

  /** Outlives the holder of a handle. It is its own neighbour while it is not in the ring. */
  private static final class Claim extends PhantomReference<Tracked> {
    final long handle;
    Claim previous = this;
    Claim next = this;

    Claim(Tracked holder, long handle) {
      super(holder, COLLECTED);
      this.handle = handle;
    }

    void enlist() {
      previous = RING;
      next = RING.next;
      next.previous = this;
      RING.next = this;
      live++;
    }

    /** Frees the handle, unless it is freed. */
    void release() {
      if (next != this) {
        previous.next = next;
        next.previous = previous;
        previous = this;
        next = this;
        live--;
        Environment.release(handle);
      }
    }
  }

  /** Takes over a handle, unless it is predefined. */
  Tracked(long handle, boolean predefined) {
    this.handle = handle;
    claim = predefined ? null : new Claim(this, handle);
    if (!predefined) {
      synchronized (RING) {
        makeRoom();
        claim.enlist();
      }
      Reference.reachabilityFence(this);
    }
  }

  /** Returns whether this exists from the start, and so is never freed. */
  public final boolean isPredefined() {
    return claim == null;
  }

  /** Frees the handle, unless it is freed or predefined. */
  public final void free() {
    if (claim != null) {
      synchronized (RING) {
        claim.release();
      }
    }
  }

  private static void makeRoom() {
    for (Reference<?> dead = COLLECTED.poll(); dead != null; dead = COLLECTED.poll()) {
      ((Claim) dead).release();
    }
    if (live >= Math.max(LEAST_BEFORE_COLLECTION, 2 * leastSinceCollection)) {
      collect();
      leastSinceCollection = live;
    } else {
      leastSinceCollection = Math.min(leastSinceCollection, live);
    }
  }

  /**
   * Asks each claim, and not the queue. A thread of the JVM fills that, and on a busy machine it
   * comes so late that the dead would pass for survivors and put the next collection off.
   */
  private static void collect() {
    System.gc();
    for (Claim claim = RING.next; claim != RING; ) {
      Claim following = claim.next;
      if (claim.refersTo(null)) {
        claim.release();
      }
      claim = following;
    }
  }
}
