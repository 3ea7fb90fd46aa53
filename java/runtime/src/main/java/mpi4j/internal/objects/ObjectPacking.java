package mpi4j.internal.objects;

import java.nio.ByteBuffer;
import mpi4j.internal.Call;
import mpi4j.internal.Communicators;
import mpi4j.internal.Datatype;
import mpi4j.internal.Errors;
import mpi4j.internal.Side;

/** {@code MPI_Pack} and {@code MPI_Unpack} of objects. Each returns the position behind them. */
final class ObjectPacking {
  private ObjectPacking() {}

  static long pack(Call call) {
    Communicators.size(call.owner());
    Object[] objects = ObjectSlots.of(call.owner(), "inbuf", call.sending()).read();
    ByteBuffer unit = ObjectMessage.encode(call.owner(), objects, true);
    try {
      return call.again().send(unit, 0, unit.limit(), Datatype.BYTE).run();
    } finally {
      Scratch.release(unit);
    }
  }

  static long unpack(Call call) {
    Side packed = call.sending();
    byte[] bytes = (byte[]) Errors.require(packed.buffer(), "inbuf");
    // Unpacking nothing checks the communicator and the position.
    call.again().receive(null, 0, 0, Datatype.BYTE).run();
    ObjectSlots slots = ObjectSlots.of(call.owner(), "outbuf", call.receiving());
    ByteBuffer source = ByteBuffer.wrap(bytes).position(packed.offset());
    slots.write(ObjectMessage.decode(source, true, slots));
    return source.position();
  }
}
