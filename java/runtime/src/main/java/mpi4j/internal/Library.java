package mpi4j.internal;

import mpi4j.internal.loader.LoadException;
import mpi4j.internal.loader.Loader;
import mpi4j.internal.loader.MpiLibrary;

/** Loads native libraries, and starts the bridge. Failures are the API's exceptions. */
public final class Library {
  private static MpiLibrary library;

  private Library() {}

  /** Loads MPI and the engine, unless they are loaded, and returns which MPI it is. */
  public static synchronized MpiLibrary load() {
    if (library == null) {
      Settings.check();
      MpiLibrary found;
      try {
        found = Loader.load();
      } catch (LoadException e) {
        throw failure(e.getMessage(), e.getCause());
      }
      Bridge.start(Api.current().isMpiJava(), Settings.checkTypes());
      library = found;
    }
    return library;
  }

  /** Loads another of mpi4j's native libraries from its jar. */
  public static void load(String name) {
    try {
      Loader.unpackAndLoad(name);
    } catch (LoadException e) {
      throw failure(e.getMessage(), e.getCause());
    }
  }

  static RuntimeException failure(String message, Throwable cause) {
    return Api.current().exception(ErrorClass.OTHER, null, message, cause);
  }
}
