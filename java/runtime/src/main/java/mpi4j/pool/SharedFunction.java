package mpi4j.pool;

import java.util.function.Function;
import mpi4j.internal.objects.Bundle;
import mpi4j.pool.MpiExecutor.Mapper;

/** A function on a worker. It may have captured much, so it travels and is decoded only once. */
final class SharedFunction {
  private final Team team;
  private byte[] encoded;
  private Mapper<Object, ?> decoded;

  SharedFunction(Team team, byte[] encoded) {
    this.team = team;
    this.encoded = encoded;
  }

  @SuppressWarnings("unchecked") // Rank 0 sends it only with inputs that it takes.
  synchronized Mapper<Object, ?> get() throws ReflectiveOperationException {
    if (decoded == null) {
      Object function = team.bind(Bundle.decode(team.comm, encoded, team.loader));
      if (function instanceof Closure.Bound closure) {
        decoded = input -> closure.invoke(input);
      } else if (function instanceof Mapper<?, ?> mapper) {
        decoded = (Mapper<Object, ?>) mapper;
      } else {
        decoded = ((Function<Object, ?>) function)::apply;
      }
      encoded = null;
    }
    return decoded;
  }
}
