package mpi4j.junit;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** Carries objects between the supervisor and a rank, over a Unix socket in a private folder. */
record Link(SocketChannel channel) {
  synchronized void send(Object message) throws IOException {
    byte[] bytes = Wire.encode(message);
    ByteBuffer frame = ByteBuffer.allocate(Integer.BYTES + bytes.length);
    frame.putInt(bytes.length).put(bytes).flip();
    // A test may leave its thread interrupted, which would close the channel.
    boolean interrupted = Thread.interrupted();
    while (frame.hasRemaining()) {
      channel.write(frame);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  Object receive() throws IOException {
    return Wire.decode(read(read(Integer.BYTES).getInt(0)).array());
  }

  private ByteBuffer read(int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    while (bytes.hasRemaining()) {
      if (channel.read(bytes) < 0) {
        throw new EOFException();
      }
    }
    return bytes;
  }
}
