package harness;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.IncompatibleThreadStateException;
import com.sun.jdi.IntegerValue;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.IllegalConnectorArgumentsException;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.VMStartEvent;
import com.sun.jdi.request.ClassPrepareRequest;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** A real debugger, on the interface that jdb and IDEs use. */
final class Debugger {
  private static final long PATIENCE_MILLIS = 60_000;

  private final VirtualMachine rank;
  private EventSet stop;

  private Debugger(VirtualMachine rank) {
    this.rank = rank;
  }

  /** Takes a port below those that Linux hands out by itself, so that it stays free once closed. */
  static ServerSocket takePort() throws IOException {
    while (true) {
      int port = ThreadLocalRandom.current().nextInt(20_000, 30_000);
      try {
        return new ServerSocket(port, 1, InetAddress.getByName("127.0.0.1"));
      } catch (BindException taken) {
        // Try another.
      }
    }
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = takePort()) {
      return socket.getLocalPort();
    }
  }

  /** Attaches as soon as the rank listens. It has run no code yet. */
  static Debugger attach(int port)
      throws IOException, IllegalConnectorArgumentsException, InterruptedException {
    AttachingConnector connector =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(it -> it.name().equals("com.sun.jdi.SocketAttach"))
            .findAny()
            .orElseThrow();
    var arguments = connector.defaultArguments();
    arguments.get("hostname").setValue("127.0.0.1");
    arguments.get("port").setValue(Integer.toString(port));
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(PATIENCE_MILLIS);
    while (true) {
      try {
        Debugger debugger = new Debugger(connector.attach(arguments));
        debugger.runTo(VMStartEvent.class);
        return debugger;
      } catch (ConnectException notYet) {
        if (System.nanoTime() - deadline > 0) {
          throw notYet;
        }
        Thread.sleep(20);
      }
    }
  }

  /** Runs to a breakpoint at the start of a method, and returns the method's first argument. */
  int stopIn(String type, String method)
      throws InterruptedException, IncompatibleThreadStateException {
    ClassPrepareRequest loading = rank.eventRequestManager().createClassPrepareRequest();
    loading.addClassFilter(type);
    loading.enable();
    var start = runTo(ClassPrepareEvent.class).referenceType().methodsByName(method).get(0);
    rank.eventRequestManager().createBreakpointRequest(start.location()).enable();
    var arguments = runTo(BreakpointEvent.class).thread().frame(0).getArgumentValues();
    return ((IntegerValue) arguments.get(0)).value();
  }

  /** Lets the rank go on, and stays attached. */
  void resume() {
    stop.resume();
  }

  /** Lets the rank go on alone. */
  void detach() {
    rank.dispose();
  }

  private <E extends Event> E runTo(Class<E> kind) throws InterruptedException {
    if (stop != null) {
      resume();
    }
    stop = rank.eventQueue().remove(PATIENCE_MILLIS);
    if (stop == null) {
      throw new AssertionError("the rank did not come to a " + kind.getSimpleName());
    }
    return kind.cast(stop.iterator().next());
  }
}
