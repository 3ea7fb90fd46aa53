package mpi4j.internal.loader;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Programs and libraries from a jar, unpacked once into a cache that only this user can write.
 *
 * <p>Each file takes its name only when it is whole, and every use checks that all are there. So it
 * does no harm if a process is killed half-way, or if a cleaner removes some.
 *
 * @param name the folder's name, which changes with its content
 * @param resources where the jar has the files
 * @param sizes the length of each file, by its path
 */
record CachedFolder(String name, String resources, Map<String, Long> sizes) {
  private static final int WRITABLE_BY_OTHERS = 0b000_010_010;

  /** Returns the folder in the first cache that will do. */
  Path unpack() throws IOException {
    Object user = Files.getAttribute(Path.of("/proc/self"), "unix:uid");
    StringBuilder tried = new StringBuilder();
    for (Path cache : caches(user)) {
      try {
        Files.createDirectories(cache, Loader.OWNER_ONLY);
        ensurePrivate(cache, user);
        return unpackInto(cache);
      } catch (IOException e) {
        tried.append(cache).append(" will not do (").append(e).append("). ");
      }
    }
    throw new IOException(tried + "Name another folder with -D" + Loader.TMPDIR + "=FOLDER");
  }

  /** A container's user may have no home, and a cluster's home may lack locks. */
  private static List<Path> caches(Object user) {
    List<Path> caches = new ArrayList<>();
    String named = Variables.first("XDG_CACHE_HOME");
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    Path usual = named != null && named.startsWith("/") ? Path.of(named) : Path.of(home, ".cache");
    if (usual.isAbsolute() && System.getProperty(Loader.TMPDIR) == null) {
      caches.add(usual.resolve("mpi4j"));
    }
    caches.add(Loader.temporaryFolder().toAbsolutePath().resolve("mpi4j-cache-" + user));
    return caches;
  }

  /** Where the folder is a link, both it and its target must be the user's. */
  private static void ensurePrivate(Path folder, Object user) throws IOException {
    Map<String, Object> facts = Files.readAttributes(folder, "unix:uid,mode");
    if (!user.equals(facts.get("uid"))
        || !user.equals(Files.getAttribute(folder, "unix:uid", NOFOLLOW_LINKS))) {
      throw new IOException("it belongs to another user");
    } else if (((int) facts.get("mode") & WRITABLE_BY_OTHERS) != 0) {
      throw new IOException("other users can write to it");
    }
  }

  private Path unpackInto(Path cache) throws IOException {
    Path folder = cache.resolve(name);
    if (!missingIn(folder).isEmpty()) {
      // A file's lock keeps out other processes, and not other threads.
      synchronized (CachedFolder.class) {
        try (FileChannel lock =
            FileChannel.open(cache.resolve("lock"), Set.of(CREATE, WRITE), Loader.OWNER_ONLY)) {
          lock.lock();
          for (String path : missingIn(folder)) {
            write(path, cache.resolve("unfinished"), folder.resolve(path));
          }
        }
      }
    }
    if (!Files.isExecutable(folder.resolve(sizes.keySet().iterator().next()))) {
      throw new IOException("it is mounted noexec");
    }
    return folder;
  }

  private List<String> missingIn(Path folder) {
    List<String> missing = new ArrayList<>();
    for (Map.Entry<String, Long> file : sizes.entrySet()) {
      if (folder.resolve(file.getKey()).toFile().length() != file.getValue()) {
        missing.add(file.getKey());
      }
    }
    return missing;
  }

  private void write(String path, Path unfinished, Path target) throws IOException {
    URL source = Loader.find(resources + path);
    if (source == null) {
      throw new IOException("the jar lacks " + resources + path);
    }
    Files.deleteIfExists(unfinished);
    try (InputStream packed = source.openStream();
        FileChannel file =
            FileChannel.open(unfinished, Set.of(CREATE_NEW, WRITE), Loader.OWNER_ONLY)) {
      packed.transferTo(Channels.newOutputStream(file));
      file.force(true);
    }
    Files.createDirectories(target.getParent(), Loader.OWNER_ONLY);
    Files.move(unfinished, target, StandardCopyOption.ATOMIC_MOVE);
  }
}
