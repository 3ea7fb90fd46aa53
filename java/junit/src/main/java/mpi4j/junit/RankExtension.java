package mpi4j.junit;

import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** Our part inside the Jupiter of a rank. {@link MpiTest} registers it. */
public final class RankExtension
    implements TestTemplateInvocationContextProvider,
        ExecutionCondition,
        InvocationInterceptor,
        AfterTestExecutionCallback,
        LifecycleMethodExecutionExceptionHandler {
  /** For JUnit. */
  public RankExtension() {}

  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return isMpiTest(context) && Jupiter.runsOnce(context.getRequiredTestMethod());
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    return Stream.of(
        new TestTemplateInvocationContext() {
          @Override
          public String getDisplayName(int index) {
            return context.getDisplayName();
          }
        });
  }

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    if (RankRun.current() == null && isMpiTest(context)) {
      throw new ExtensionConfigurationException(
          Jupiter.refusal()
              .orElse(
                  "@MpiTest needs the JUnit engine \""
                      + MpiEngine.ID
                      + "\", which this run leaves out: add it to the included engines"));
    }
    return passesOver(context)
        ? ConditionEvaluationResult.disabled("other ranks run it")
        : ConditionEvaluationResult.enabled(null);
  }

  /** Jupiter asks no condition about a dynamic test. */
  @Override
  public void interceptDynamicTest(
      Invocation<Void> invocation, DynamicTestInvocationContext test, ExtensionContext context)
      throws Throwable {
    if (passesOver(context)) {
      invocation.skip();
    } else {
      invocation.proceed();
    }
  }

  @Override
  public void afterTestExecution(ExtensionContext context) {
    context.getExecutionException().ifPresent(RankExtension::announce);
  }

  @Override
  public void handleBeforeAllMethodExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    throw announce(thrown);
  }

  @Override
  public void handleBeforeEachMethodExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    throw announce(thrown);
  }

  @Override
  public void handleAfterEachMethodExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    throw announce(thrown);
  }

  @Override
  public void handleAfterAllMethodExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    throw announce(thrown);
  }

  private static Throwable announce(Throwable thrown) {
    if (RankRun.current() != null) {
      RankRun.current().announce(thrown);
    }
    return thrown;
  }

  private static boolean passesOver(ExtensionContext context) {
    return RankRun.current() != null && RankRun.current().passesOver(context.getUniqueId());
  }

  private static boolean isMpiTest(ExtensionContext context) {
    return context.getTestMethod().flatMap(Jupiter::annotation).isPresent();
  }
}
