package mpi4j.openmpi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import mpi.MPI;
import mpi4j.internal.Constants;
import mpi4j.internal.Datatype;
import mpi4j.internal.Errhandlers;
import mpi4j.internal.ErrorClass;
import mpi4j.internal.Handles;
import mpi4j.internal.Numbering;
import mpi4j.internal.Op;
import mpi4j.junit.MpiTest;

/**
 * The numbers that Java spells out equal the engine's. They are found by reflection, so a new one
 * that the engine does not name fails too.
 */
class ConstantsTest {
  @MpiTest(ranks = 1)
  void specialValuesAgree() throws ReflectiveOperationException {
    assertAgree("numbering.", constants(Numbering.class, int.class));
  }

  @MpiTest(ranks = 1)
  void errorHandlersAgree() throws ReflectiveOperationException {
    assertAgree("errhandler.", constants(Errhandlers.class, int.class));
  }

  @MpiTest(ranks = 1)
  void errorClassesAgree() throws ReflectiveOperationException {
    assertAgree("error.ERR_", constants(ErrorClass.class, int.class));
  }

  @MpiTest(ranks = 1)
  void theErrorClassesOfTheApiAgree() throws ReflectiveOperationException {
    Map<String, Object> classes = constants(MPI.class, int.class);
    classes.keySet().removeIf(name -> !name.startsWith("ERR_"));
    // The engine reports no error with these.
    classes.keySet().removeAll(Set.of("ERR_PROC_ABORTED", "ERR_SYSRESOURCE", "ERR_LASTCODE"));
    assertAgree("error.", classes);
  }

  @MpiTest(ranks = 1)
  void handlesAgree() throws ReflectiveOperationException {
    Map<String, Object> handles = constants(Handles.class, long.class);
    assertEquals(Constants.get("datatype.BYTE"), handles.remove("BYTE"));
    assertAgree("handle.", handles);
  }

  @MpiTest(ranks = 1)
  void datatypesAgree() throws ReflectiveOperationException {
    Field handle = Datatype.class.getSuperclass().getDeclaredField("handle");
    handle.setAccessible(true);
    Map<String, Object> handles = constants(Datatype.class, Datatype.class);
    for (Map.Entry<String, Object> entry : handles.entrySet()) {
      entry.setValue(handle.get(entry.getValue()));
    }
    assertEquals(Constants.get("datatype.OBJECT"), handles.remove("ENCODED"));
    assertAgree("datatype.", handles);
  }

  @MpiTest(ranks = 1)
  void operationsAgree() throws ReflectiveOperationException {
    Map<String, Object> predefined = constants(Op.class, Op.class);
    predefined.replaceAll((name, op) -> ((Op) op).code());
    assertAgree("op.", predefined);
    assertAgree("op.", constants(Op.class, int.class));
  }

  /** Returns the values of a class's static fields of a type, by name. */
  private static Map<String, Object> constants(Class<?> owner, Class<?> type)
      throws IllegalAccessException {
    Map<String, Object> values = new TreeMap<>();
    for (Field field : owner.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers()) && field.getType() == type) {
        field.setAccessible(true);
        values.put(field.getName(), field.get(null));
      }
    }
    return values;
  }

  private static void assertAgree(String prefix, Map<String, Object> numbers) {
    assertFalse(numbers.isEmpty(), prefix);
    numbers.forEach(
        (name, number) ->
            assertEquals(
                Constants.get(prefix + name), ((Number) number).longValue(), prefix + name));
  }
}
