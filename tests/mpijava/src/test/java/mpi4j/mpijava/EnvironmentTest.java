package mpi4j.mpijava;

import static java.lang.invoke.MethodType.methodType;
import static mpi4j.mpijava.World.*;
import static org.junit.jupiter.api.Assertions.*;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi4j.junit.MpiTest;

/** Constants, time, threads and the exception. {@link WholeJobsTest} has Init and Finalize. */
class EnvironmentTest {
  @MpiTest(ranks = 1)
  void constantsHaveTheSameValuesOnEveryLibrary() {
    assertEquals(
        List.of(-2, -2, -1, -1),
        List.of(MPI.ANY_SOURCE, MPI.ANY_TAG, MPI.PROC_NULL, MPI.UNDEFINED));
    assertEquals(
        List.of(1, 2, 0, 1, 2), List.of(MPI.GRAPH, MPI.CART, MPI.TAG_UB, MPI.HOST, MPI.IO));
    assertEquals(
        List.of(1, 2, 3, 4),
        List.of(
            MPI.THREAD_SINGLE, MPI.THREAD_FUNNELED, MPI.THREAD_SERIALIZED, MPI.THREAD_MULTIPLE));
    assertTrue(MPI.BSEND_OVERHEAD >= 0);
    assertInstanceOf(MPI.class, new MPI());
  }

  @MpiTest(ranks = 2)
  void theHostIsDescribedWhateverCoresARankIsBoundTo() throws IOException {
    String host = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    assertTrue(host.startsWith(MPI.Get_processor_name()) && !MPI.Get_processor_name().isEmpty());
    assertTrue(MPI.NUM_OF_PROCESSORS >= Runtime.getRuntime().availableProcessors());
  }

  @MpiTest(ranks = 1)
  void timeIsInSecondsWithFractions() throws InterruptedException {
    long outer = System.nanoTime();
    double start = MPI.Wtime();
    Thread.sleep(20);
    double seconds = MPI.Wtime() - start;
    assertTrue(seconds > 0.019 && seconds < (System.nanoTime() - outer) / 1e9 + 1e-6, "" + seconds);
    assertTrue(MPI.Wtick() > 0 && MPI.Wtick() < 0.001);
  }

  /** A method handle links by the whole descriptor, as a class file does. */
  @MpiTest(ranks = 1)
  void callsCompiledAgainstMpjExpressLinkAndWork() throws Throwable {
    MethodHandles.Lookup lookup = MethodHandles.publicLookup();
    MPI.Buffer_attach(new byte[8]);
    lookup.findStatic(MPI.class, "Buffer_detach", methodType(void.class)).invokeExact();
    assertNull(MPI.Buffer_detach());

    var get = lookup.findVirtual(Intracomm.class, "Attr_get", methodType(Object.class, int.class));
    Object limit = get.invokeExact(MPI.COMM_WORLD, MPI.TAG_UB);
    assertEquals(Integer.valueOf(MPI.COMM_WORLD.Attr_get(MPI.TAG_UB)), limit);
  }

  @MpiTest(ranks = 1)
  void theExceptionIsUncheckedAndProgramsCanMakeTheirOwn() {
    RuntimeException plain = new MPIException();
    assertNull(plain.getMessage());
    assertEquals("why", new MPIException("why").getMessage());
    assertSame(plain, new MPIException(plain).getCause());
  }
}
