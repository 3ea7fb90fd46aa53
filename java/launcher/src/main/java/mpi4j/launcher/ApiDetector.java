package mpi4j.launcher;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Tells which API a program calls, by its spelling: mpiJava has Rank where Open MPI has getRank.
 */
final class ApiDetector {
  private static final String MPIJAVA_METHODS =
      "Rank|Size|Send|Recv|Isend|Irecv|Sendrecv|Barrier|Bcast|Gatherv?|Scatterv?|Allgatherv?"
          + "|Alltoallv?|Reduce|Allreduce|Split|Abort|Create_\\w+|Dims_create|Wtime|Initialized"
          + "|Get_processor_name";
  private static final Pattern MPIJAVA_SOURCE =
      Pattern.compile("(?:\\.|::)\\s*(?:" + MPIJAVA_METHODS + ")\\s*[(),;]");
  private static final Pattern MPIJAVA_MEMBER =
      Pattern.compile("mpi/\\w+\\.(?:" + MPIJAVA_METHODS + ")");
  private static final Pattern OPENMPI_MEMBER = Pattern.compile("mpi/\\w*[cC]omm\\.get(Rank|Size)");

  private static final Pattern COMMENT_OR_LITERAL =
      Pattern.compile(
          "(?s)//[^\\r\\n]*|/\\*.*?\\*/|\"\"\".*?\"\"\""
              + "|\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]|\\\\.)++'");
  private static final Pattern CLASS_NAME = Pattern.compile("\\b(?:[a-z]\\w*+\\.)*+[A-Z]\\w*+");

  private ApiDetector() {}

  /**
   * Returns the API that is on the class path already, else the one that the program or a class
   * that it refers to calls, else Open MPI's.
   */
  static ApiJar detect(Program program, List<String> classPath, Path folder) throws IOException {
    try (URLClassLoader loader = new URLClassLoader(urls(classPath, folder), null)) {
      for (ApiJar api : ApiJar.values()) {
        if (loader.findResource(api.marker()) != null) {
          return api;
        }
      }
      if (program.isSource()) {
        String text = Files.readString(Path.of(program.main()), ISO_8859_1);
        String code = COMMENT_OR_LITERAL.matcher(text).replaceAll(" ");
        if (MPIJAVA_SOURCE.matcher(code).find()) {
          return ApiJar.MPIJAVA;
        }
        var names = CLASS_NAME.matcher(code).results().map(name -> name.group().replace('.', '/'));
        // A class of the file's own name is an earlier build of it, perhaps for the other API.
        String own = program.sourceClass();
        return search(names.filter(name -> !name.equals(own)).toList(), loader);
      }
      String main = program.main().replace('.', '/');
      if (loader.findResource(main + ".class") == null) {
        throw new UsageException(
            "there is no class " + program.main() + " in " + String.join(":", classPath));
      }
      return search(List.of(main), loader);
    }
  }

  /** Follows references, since a folder may hold unrelated programs for both APIs. */
  private static ApiJar search(Collection<String> roots, URLClassLoader loader) throws IOException {
    Queue<String> pending = new ArrayDeque<>(roots);
    Set<String> seen = new HashSet<>();
    while (!pending.isEmpty()) {
      String name = pending.remove();
      URL location = seen.add(name) ? loader.findResource(name + ".class") : null;
      if (location == null) {
        continue;
      }
      try (InputStream bytes = location.openStream()) {
        ClassFile file = ClassFile.read(name, bytes.readAllBytes());
        if (file.members().stream().anyMatch(MPIJAVA_MEMBER.asMatchPredicate())) {
          return ApiJar.MPIJAVA;
        }
        if (file.members().stream().anyMatch(OPENMPI_MEMBER.asMatchPredicate())) {
          return ApiJar.OPENMPI;
        }
        pending.addAll(file.classes());
      }
    }
    return ApiJar.OPENMPI;
  }

  /** Expands {@code folder/*} as the {@code java} command does. */
  private static URL[] urls(List<String> classPath, Path folder) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : classPath) {
      Path path = folder.resolve(entry);
      if (path.endsWith("*") && Files.isDirectory(path.getParent())) {
        try (DirectoryStream<Path> jars =
            Files.newDirectoryStream(path.getParent(), "*.{jar,JAR}")) {
          for (Path jar : jars) {
            urls.add(jar.toUri().toURL());
          }
        }
      } else {
        urls.add(path.toUri().toURL());
      }
    }
    return urls.toArray(URL[]::new);
  }
}
