package bench;

/** A job that C starts, so that the library has its stock settings. It runs C's loops alone. */
final class CWorld implements World {
  /** Takes the library of C's loops. */
  CWorld(String loops) {
    System.load(loops);
  }

  @Override
  public Api api() {
    return Api.OPENMPI;
  }

  @Override
  public int init(String[] args, Threads threads) {
    return init();
  }

  private static native int init();

  @Override
  public native void finish();

  @Override
  public native double max(double number);

  @Override
  public Loop open(Operands operands) {
    return new CLoop(operands);
  }
}
