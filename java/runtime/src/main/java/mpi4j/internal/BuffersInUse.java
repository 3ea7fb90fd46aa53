package mpi4j.internal;

import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Keeps the buffers of a window's unfinished operations alive, in a stack for each target. */
final class BuffersInUse {
  /** Programs use a few buffers over and over, and one that is this near the top is not added. */
  private static final int RECENT = 8;

  private final AtomicReferenceArray<Node> byTarget;

  private record Node(Object held, Node next) {}

  BuffersInUse(int ranks) {
    byTarget = new AtomicReferenceArray<>(ranks);
  }

  /**
   * Takes over a buffer, an {@link ArenaHold} or a {@link StandIn}. Call after issuing, so that no
   * other thread's earlier flush lets go of it.
   */
  void hold(int target, Object held) {
    if (held == null) {
      return;
    }
    ArenaHold arena = held instanceof ArenaHold hold ? hold : null;
    if (target < 0 && held instanceof StandIn standIn) {
      standIn.free();
    } else if (target < 0 || isRecent(target, held, arena)) {
      ArenaHold.release(arena);
    } else {
      ArenaHold.keep(arena);
      push(target, held);
    }
  }

  private boolean isRecent(int target, Object held, ArenaHold arena) {
    Node node = byTarget.get(target);
    for (int depth = 0; node != null && depth < RECENT; node = node.next, depth++) {
      if (node.held == held
          || arena != null && node.held instanceof ArenaHold it && it.isOnSameArenaAs(arena)) {
        return true;
      }
    }
    return false;
  }

  /** Makes a call that finishes the operations on a target, and lets their buffers go. */
  void finish(int target, Runnable call) {
    Node finishing = target < 0 || target >= byTarget.length() ? null : take(target);
    try {
      Blocking.run(call);
    } catch (RuntimeException | Error e) {
      keep(finishing, target);
      throw e;
    }
    letGo(finishing);
  }

  /** The same for all targets. */
  void finishAll(Runnable call) {
    Node finishing = null;
    for (int target = 0; target < byTarget.length(); target++) {
      Node taken = take(target);
      finishing = taken == null ? finishing : new Node(new Taken(target, taken), finishing);
    }
    try {
      Blocking.run(call);
    } catch (RuntimeException | Error e) {
      for (Node node = finishing; node != null; node = node.next) {
        keep(((Taken) node.held).buffers, ((Taken) node.held).target);
      }
      throw e;
    }
    letGo(finishing);
  }

  private static void letGo(Node buffers) {
    for (Node node = buffers; ArenaHold.APPLIES && node != null; node = node.next) {
      if (node.held instanceof ArenaHold hold) {
        ArenaHold.release(hold);
      } else if (node.held instanceof StandIn standIn) {
        standIn.run(0);
      } else if (node.held instanceof Taken taken) {
        letGo(taken.buffers);
      } else if (node.held instanceof Node kept) {
        letGo(kept);
      }
    }
    Reference.reachabilityFence(buffers);
  }

  private record Taken(int target, Node buffers) {}

  private Node take(int target) {
    return byTarget.get(target) == null ? null : byTarget.getAndSet(target, null);
  }

  private void keep(Node buffers, int target) {
    if (buffers != null) {
      push(target, buffers);
    }
  }

  private void push(int target, Object held) {
    Node top;
    do {
      top = byTarget.get(target);
    } while (!byTarget.compareAndSet(target, top, new Node(held, top)));
  }
}
