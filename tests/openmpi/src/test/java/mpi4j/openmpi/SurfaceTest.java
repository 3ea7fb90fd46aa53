package mpi4j.openmpi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import mpi.Comm;
import mpi.Freeable;
import mpi.MPI;
import mpi.MPIException;
import mpi.Struct;
import mpi4j.internal.Api;
import mpi4j.support.Suite;
import mpi4j.support.Surface;
import mpi4j.support.Usage;
import org.junit.jupiter.api.Test;

/** What programs compile and link against. */
class SurfaceTest {
  private static final Path LIST = Suite.root().resolve("tests/openmpi/open-mpi.api");

  /** The members that the suite in tests/onesided exercises. */
  private static final Pattern ONE_SIDED =
      Pattern.compile(
          "^mpi\\.(Win|File|FileView)\t|"
              + " (spawn\\w*|accept|connect|disconnect|getParent|\\w+Port|(lookup|publish|unpublish)Name)\\(");

  /** The members, as {@code Class.member/parameters}, that do not declare MPIException. */
  private static final Pattern THROWS_NOTHING =
      Pattern.compile(
          String.join(
              "|",
              ".*\\.(clone|isNull|isNoProc|isCommutative)/0",
              "(Comm.getRequest|File.getView|Status.get(Source|Tag|Error|Index))/0",
              "MPI.(getVersion|getLibVersion|pControl|slice|new\\w+Buffer)/.",
              "Struct.(setOffset|newData|add(Byte|Char|Short|Int|Long|Float|Double))/.",
              "(?!Struct\\$Data.getBuffer/3)\\w+\\$Data\\..*",
              "(\\w+Parms|DistGraphNeighbors|FileView|Version|Count|\\w+Complex|MPIException)\\..*",
              "(?!File\\.|Info\\.|Win\\.)\\w+\\.<init>/."));

  /** Compiles only if Freeable leaves the name {@code close} to its implementors. */
  private static final class OwnResource implements Freeable {
    private boolean freed;

    @Override
    public void free() throws MPIException {
      freed = true;
    }

    boolean close() throws IOException {
      return freed;
    }
  }

  private static Stream<Class<?>> classes() throws IOException {
    return Files.readAllLines(LIST).stream()
        .map(line -> line.split("\t")[0])
        .distinct()
        .map(SurfaceTest::load);
  }

  private static Class<?> load(String name) {
    try {
      return Class.forName(name);
    } catch (ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void everyListedMemberIsPresent() {
    Surface.check(LIST);
  }

  @Test
  void everyListedMethodIsCalledByATest() throws Exception {
    List<String> lines =
        Files.readAllLines(LIST).stream()
            .filter(line -> line.contains("(") && !ONE_SIDED.matcher(line).find())
            .toList();
    assertEquals(List.of(), Usage.unused(lines, SurfaceTest.class));
  }

  @Test
  void throwsClausesAreTheOriginals() throws IOException {
    String listed = Files.readString(LIST);
    List<String> wrong = new ArrayList<>();
    for (Class<?> type : classes().toList()) {
      for (Executable member :
          Stream.concat(Stream.of(type.getDeclaredMethods()), Stream.of(type.getConstructors()))
              .toList()) {
        String name = member instanceof Method ? member.getName() : "<init>";
        String key =
            type.getName().substring("mpi.".length())
                + "."
                + name
                + "/"
                + member.getParameterCount();
        boolean isListed =
            Pattern.compile(
                    Pattern.quote(type.getName())
                        + "\t.* "
                        + Pattern.quote(member.getName())
                        + "\\(")
                .matcher(listed)
                .find();
        boolean declares = List.of(member.getExceptionTypes()).contains(MPIException.class);
        boolean visible = (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0;
        if (isListed && visible && declares == THROWS_NOTHING.matcher(key).matches()) {
          wrong.add(key);
        }
      }
    }
    assertEquals(List.of(), wrong);
  }

  @Test
  void programsEmbedNoConstantOfMpi() throws IOException {
    try (InputStream in = MPI.class.getResourceAsStream("MPI.class")) {
      assertFalse(
          new String(in.readAllBytes(), StandardCharsets.ISO_8859_1).contains("ConstantValue"));
    }
    assertEquals(0, Comm.TYPE_SHARED);
  }

  @Test
  void errorClassesAreDistinctAndNamedInMessages() throws ReflectiveOperationException {
    Set<Integer> seen = new HashSet<>();
    for (Field field : MPI.class.getFields()) {
      if (field.getName().startsWith("ERR_")) {
        int value = field.getInt(null);
        assertTrue(
            value > MPI.SUCCESS && value <= MPI.ERR_LASTCODE && seen.add(value), field.getName());
        if (value <= MPI.ERR_WIN) {
          assertEquals(
              "MPI_" + field.getName() + ": text",
              Api.current().exception(value, null, "text", null).getMessage());
        }
      }
    }
    assertTrue(seen.contains(MPI.ERR_SYSRESOURCE));
  }

  @Test
  void aProgramsOwnExceptionHasClassZero() {
    MPIException plain = new MPIException("text");
    assertEquals(
        List.of("text", 0, 0),
        List.of(plain.getMessage(), plain.getErrorClass(), plain.getErrorCode()));
    assertSame(plain, new MPIException(plain).getCause());
  }

  @Test
  void theOriginalsPublicConstructorsAndInnerClassesLink() {
    assertEquals(MPI.class, new MPI().getClass());
    List<Struct.Data> views =
        List.of(
            MPI.int2.new Data(),
            MPI.shortInt.new Data(),
            MPI.longInt.new Data(),
            MPI.floatInt.new Data(),
            MPI.doubleInt.new Data());
    for (Struct.Data view : views) {
      Class<?> type = view.getClass();
      assertArrayEquals(
          new Class<?>[] {type.getEnclosingClass()}, type.getConstructors()[0].getParameterTypes());
    }
    assertFalse(Modifier.isStatic(Struct.Data.class.getModifiers()));
  }

  @Test
  void whatCanBeFreedIsAutoCloseableButFreeableIsNot() throws IOException {
    assertEquals(
        List.of(Freeable.class),
        classes()
            .filter(
                type ->
                    Freeable.class.isAssignableFrom(type)
                        && !AutoCloseable.class.isAssignableFrom(type))
            .toList());
    OwnResource own = new OwnResource();
    own.free();
    assertTrue(own.close());
  }
}
