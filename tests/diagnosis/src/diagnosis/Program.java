package diagnosis;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import mpi4j.support.Library;

/** Marks a static method as what each rank of a job does after Init, and says how that job ends. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface Program {
  Outcome is();

  /**
   * Texts that must each be in one line of the output. A blank stands for any number of blanks, a
   * star for any text, and <code>{A}</code> for the file and number of the method's line that ends
   * in the comment {@code // A}.
   */
  String[] says() default {};

  int ranks() default 2;

  /** Whether it runs with {@code -Dmpi4j.check=true}. */
  boolean check() default false;

  /** Whether it needs THREAD_MULTIPLE. */
  boolean threads() default false;

  /** Whether it is left to the method to call Finalize, or not to. */
  boolean ownEnding() default false;

  /** The libraries on which it ends otherwise, as docs/libraries.md says. */
  Library[] notOn() default {};

  /** Whether it is among the few that {@code make test} gives a job of their own. */
  boolean quick() default false;
}
