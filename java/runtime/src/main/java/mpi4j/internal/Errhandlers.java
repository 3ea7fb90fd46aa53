package mpi4j.internal;

/** What an error does. */
public final class Errhandlers {
  /** It is thrown, also if the program itself reports it. */
  public static final int DEFAULT = 0;

  /** It is thrown, unless the program itself reports it. */
  public static final int RETURN = 1;

  /** It ends the job. */
  public static final int FATAL = 2;

  private Errhandlers() {}
}
