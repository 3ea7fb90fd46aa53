package samples;

import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** An extension that is offered as a service, and must run only if the user turns on detection. */
public final class Detectable implements BeforeAllCallback {
  @Override
  public void beforeAll(ExtensionContext context) {
    System.out.println("detected");
  }
}
