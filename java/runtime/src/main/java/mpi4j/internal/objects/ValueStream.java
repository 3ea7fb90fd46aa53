package mpi4j.internal.objects;

import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.NotSerializableException;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamException;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import mpi4j.internal.objects.RawRecords.Shape;
import mpi4j.internal.records.RecordLayout;

/** Serializes a {@link Value} with the plain records and the sublists that are inside it. */
final class ValueStream extends ObjectOutputStream {
  /** Stands for {@link RawRecords} in a stream, and is read as their value. */
  private record Structs(Class<?> type, String description, Shape shape, int count, byte[] bytes)
      implements Serializable {
    private Object readResolve() throws ObjectStreamException {
      try {
        return RawRecords.readStructs(type, description, shape, count, ByteBuffer.wrap(bytes));
      } catch (IOException e) {
        throw new InvalidObjectException(e.getMessage());
      }
    }
  }

  ValueStream(OutputStream target) throws IOException {
    super(target);
    enableReplaceObject(true);
  }

  @Override
  protected Object replaceObject(Object object) throws IOException {
    RawRecords raw = RawRecords.of(object);
    if (raw != null && !raw.areSerializable()) {
      if (raw.bytes() > ObjectMessage.LONGEST) {
        throw new Output.TooLong();
      }
      byte[] bytes = new byte[(int) raw.bytes()];
      raw.writeStructs(ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()), 0);
      RecordLayout layout = raw.layout();
      int count = raw.records().length;
      return new Structs(layout.type(), layout.description(), raw.shape(), count, bytes);
    } else if (object instanceof Serializable) {
      return object;
    } else if (object instanceof Record) {
      throw new NotSerializableException(RecordLayout.refusal(object.getClass()));
    }
    return Value.isOrdinaryList(object) ? new ArrayList<>((List<?>) object) : object;
  }
}
