package mpi4j.safety;

import static mpi4j.safety.Calls.SELF;
import static mpi4j.safety.Calls.WORLD;
import static mpi4j.safety.Checks.refused;

import java.util.concurrent.CountDownLatch;
import mpi.MPI;
import mpi.Request;

/** The ways in which rank 1 ends, while rank 0 waits for a message that never comes. */
enum Ending {
  THROWS_WHILE_A_THREAD_HOLDS_THE_OUTPUT {
    @Override
    void end() throws InterruptedException {
      CountDownLatch holding = new CountDownLatch(1);
      Runnable holder =
          () -> {
            synchronized (System.out) {
              holding.countDown();
              waitInVain();
            }
          };
      new Thread(holder).start();
      holding.await();
      fail();
    }
  },
  THROWS_ON_ANOTHER_THREAD {
    @Override
    void end() {
      new Thread(Ending::fail, "worker").start();
      waitInVain();
    }
  },
  THROWS_TO_ITS_OWN_HANDLER {
    @Override
    void end() throws InterruptedException {
      Thread.setDefaultUncaughtExceptionHandler(
          (thread, failure) -> System.out.println("handled " + thread.getName()));
      Thread worker = new Thread(Ending::fail, "worker");
      worker.start();
      worker.join();
      new Thread(Ending::waitInVain).start();
      fail();
    }
  },
  IS_REFUSED_A_COLLECTIVE {
    @Override
    void end() {
      Calls.bcast(WORLD, Side.ints(new int[1], 2), 0);
    }

    @Override
    void stay() {
      Calls.bcast(WORLD, Side.ints(new int[1], 1), 1);
    }
  },
  EXITS_WITH_SEVEN {
    @Override
    void end() {
      System.exit(7);
    }
  },
  ABORTS_WITH_SEVEN {
    @Override
    void end() {
      Calls.abort(7);
    }
  },
  IS_KILLED {
    @Override
    void end() throws Exception {
      new ProcessBuilder("sh", "-c", "kill -KILL " + ProcessHandle.current().pid()).start();
      waitInVain();
    }
  },
  EXITS_WITH_ZERO {
    @Override
    void end() {
      System.exit(0);
    }
  },
  RETURNS {
    @Override
    void end() {}

    @Override
    void stay() {
      Calls.barrier(WORLD);
    }
  },
  /** Rank 1 returns and rank 2 exits, and rank 0 goes on for longer than their limits. */
  LEAVES_WHILE_ANOTHER_WORKS {
    @Override
    void end() {}

    @Override
    void stay() throws InterruptedException {
      if (Calls.rank() == 2) {
        System.exit(0);
      }
      Thread.sleep(1200);
      System.out.println("worked to the end");
    }
  },
  /** Both ranks finalize with a listener blocked and a receive pending. */
  FINALIZES_WITH_LOOSE_ENDS {
    @Override
    void end() throws InterruptedException {
      Request pending = Calls.irecv(WORLD, new int[1], 1, MPI.INT, MPI.ANY_SOURCE, 5);
      Thread listener = new Thread(Ending::waitInVain);
      listener.start();
      Thread.sleep(100);
      Calls.finish();
      listener.join();
      refused("finalized", () -> Calls.await(pending));
      refused("finalized", Calls::init);
      refused("finalized", Calls::finish);
      assertNoCallWorks("finalized");
      System.out.println("refused all");
    }

    @Override
    void stay() throws Exception {
      end();
    }
  };

  /** Starts the line that tells when rank 1 began to end, in milliseconds since the epoch. */
  static final String STAMP = "ending at ";

  public static void main(String[] args) throws Exception {
    assertNoCallWorks("not initialized");
    Calls.init();
    refused("already initialized", Calls::init);
    Calls.barrier(WORLD);
    if (Calls.rank() == 1) {
      System.out.println(STAMP + System.currentTimeMillis());
      valueOf(args[0]).end();
    } else {
      valueOf(args[0]).stay();
    }
  }

  /** What rank 1 does. */
  abstract void end() throws Exception;

  /** What the others do. */
  void stay() throws Exception {
    waitInVain();
  }

  private static void waitInVain() {
    Calls.recv(WORLD, new int[1], 1, MPI.INT, 1, 9);
  }

  private static void fail() {
    throw new IllegalStateException("the program's own failure");
  }

  private static void assertNoCallWorks(String cause) {
    int[] data = new int[1];
    refused(cause, () -> Calls.send(WORLD, data, 1, MPI.INT, 0, 0));
    refused(cause, () -> Calls.irecv(WORLD, data, 1, MPI.INT, 0, 0));
    refused(cause, () -> Calls.barrier(SELF));
    refused(cause, () -> Calls.allreduce(WORLD, data, Side.ints(data, 1), MPI.SUM));
    refused(cause, () -> Calls.split(WORLD, 0));
    refused(cause, () -> Calls.group(WORLD));
  }
}
