package mpi4j.junit;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Shows what the ranks and their launcher print, line by line under their names. */
final class Output {
  private static final int CHUNK_BYTES = 1 << 16;
  private static final int REMEMBERED_LINES = 60;

  private final List<Source> sources = new ArrayList<>();

  /** Makes the files before anyone writes, and holds them, so that they may be deleted any time. */
  Output(Path folder, int ranks) throws IOException {
    for (int rank = 0; rank < ranks; rank++) {
      sources.add(new Source(Prefixed.prefix(rank), folder.resolve(rank + ".out"), false));
      sources.add(new Source(Prefixed.prefix(rank), folder.resolve(rank + ".err"), true));
    }
    sources.add(new Source("[launcher] ", launcherFile(folder), true));
  }

  static Path launcherFile(Path folder) {
    return folder.resolve("launcher.err");
  }

  /** Shows the new lines, and an unfinished last one too if nothing more is to come for now. */
  void show(boolean unfinished) {
    try {
      for (Source source : sources) {
        source.show(unfinished);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the last lines of each rank since {@link #forget}, each after a line break. */
  String recent() {
    show(true);
    StringBuilder text = new StringBuilder();
    sources.forEach(source -> source.recent.forEach(line -> text.append('\n').append(line)));
    return text.toString();
  }

  void forget() {
    sources.forEach(source -> source.recent.clear());
  }

  void close() throws IOException {
    for (Source source : sources) {
      source.file.close();
    }
  }

  private static final class Source {
    final String prefix;
    final RandomAccessFile file;
    final boolean isError;
    final Deque<String> recent = new ArrayDeque<>();

    Source(String prefix, Path path, boolean isError) throws IOException {
      this.prefix = prefix;
      this.file = new RandomAccessFile(path.toFile(), "rw");
      this.isError = isError;
    }

    void show(boolean unfinished) throws IOException {
      long end = file.length();
      for (long at = file.getFilePointer(); at < end; at = file.getFilePointer()) {
        byte[] bytes = new byte[(int) Math.min(end - at, CHUNK_BYTES)];
        file.readFully(bytes);
        int length = bytes.length;
        while (length > 0 && bytes[length - 1] != '\n') {
          length--;
        }
        if (length == 0 && (unfinished || bytes.length == CHUNK_BYTES)) {
          length = bytes.length;
        }
        file.seek(at + length);
        if (length == 0) {
          return;
        }
        new String(bytes, 0, length).lines().forEach(this::print);
      }
    }

    private void print(String line) {
      (isError ? System.err : System.out).println(prefix + line);
      recent.add(prefix + line);
      if (recent.size() > REMEMBERED_LINES) {
        recent.remove();
      }
    }
  }
}
