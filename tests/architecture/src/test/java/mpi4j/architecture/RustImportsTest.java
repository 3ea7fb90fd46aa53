package mpi4j.architecture;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RustImportsTest {
  @TempDir Path src;

  @BeforeEach
  void plantACrate() throws IOException {
    write(
        "lib.rs",
        """
        mod a; mod b; mod c; mod user;
        pub use a::{Error, inner::Old as New};
        pub(crate) use crate::b::Thing;
        pub use mpi::{Rank, c::Tag};
        """);
    write("a.rs", "");
    write("b/mod.rs", "");
    write("c.rs", "#[macro_export]\nmacro_rules! fail { () => {} }");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          user.rs       | use crate::a::X; fn f() { crate::b::g::<u8>() }            | a b
          user.rs       | use crate::{a::{self, c::X}, b::{Y as Z, c},};             | a a b b
          user.rs       | use crate::{{a, b}, c::*};                                 | a b c
          user.rs       | macro_rules! m { () => { $crate::a::f() } }                | a
          user.rs       | use crate::{Error, New, Thing, Rank, Tag};                 | a a b
          user.rs       | crate::fail!();                                            | c
          user.rs       | pub(crate) use other_crate::a; use crate::user::b;         | ''
          user.rs       | use super::{a, Thing};                                     | a b
          user/mod.rs   | mod inner; pub(super) fn f() { super::a::f() }             | a
          user/inner.rs | use super::{a, *}; use super::super::b; use crate::c;      | b c
          user.rs       | mod tests { use super::{a, *, super::b}; } use super::c;   | b c
          """)
  void findsTheModulesThatAFileUses(String file, String text, String modules) throws IOException {
    write(file, text);

    assertEquals(modules, String.join(" ", read().stream().map(Dependency::to).toList()));
  }

  @Test
  void ignoresCommentsAndLiterals() throws IOException {
    write(
        "user/inner.rs",
        """
        /// See [`crate::a`], which is 5" long.
        /* crate::a /* nested */ crate::a */
        fn f<'x>(text: &'x str) {
            g("\\" crate::a /*", r#"" crate::a"#, r"\\", '"', '\\'', '{', "//", crate::b::X, "");
        }
        """);

    assertEquals(List.of(new Dependency("user", "b", "user/inner.rs uses crate::b::X")), read());
  }

  @ParameterizedTest
  @CsvSource({"user.rs, use crate::*;", "user.rs, use super::*;", "lib.rs, pub use a::*;"})
  void refusesAGlobThatWouldHideDependencies(String file, String text) throws IOException {
    write(file, text);

    String message = assertThrows(IllegalArgumentException.class, this::read).getMessage();

    assertTrue(message.startsWith(file + " has a *"), message);
  }

  private List<Dependency> read() throws IOException {
    return RustImports.read(src);
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(src.resolve(file).getParent());
    Files.writeString(src.resolve(file), text);
  }
}
