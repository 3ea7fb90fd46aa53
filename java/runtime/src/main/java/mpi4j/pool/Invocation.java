package mpi4j.pool;

import java.util.concurrent.Callable;
import java.util.function.Supplier;

/** The functions whose input is a submitted task. So every task is a function and an input. */
enum Invocation implements MpiExecutor.Mapper<Object, Object> {
  CALL,
  GET,
  RUN;

  @Override
  public Object map(Object task) throws Exception {
    if (task instanceof Closure.Bound closure) {
      Object result = closure.invoke();
      return this == RUN ? null : result;
    } else if (this == RUN) {
      ((Runnable) task).run();
      return null;
    }
    return this == CALL ? ((Callable<?>) task).call() : ((Supplier<?>) task).get();
  }
}
