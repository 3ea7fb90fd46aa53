package mpi4j.junit;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestTemplate;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.support.descriptor.MethodSource;

/** What we know of JUnit's Jupiter engine: its identifiers, annotations and settings. */
final class Jupiter {
  static final UniqueId ROOT = UniqueId.forEngine("junit-jupiter");

  /** Ranks that shuffle their tests must all shuffle alike. */
  static final String SEED = "junit.jupiter.execution.order.random.seed";

  private static final String AUTODETECTION = "junit.jupiter.extensions.autodetection.";

  private Jupiter() {}

  static Optional<TestEngine> engine() {
    return ServiceLoader.load(TestEngine.class).stream()
        .map(ServiceLoader.Provider::get)
        .filter(engine -> ROOT.getEngineId().orElseThrow().equals(engine.getId()))
        .findFirst();
  }

  /**
   * Returns why this JUnit cannot run our tests, if it is too old. Before 5.12, ranks could not
   * have our extension detected without every other one on the class path.
   */
  static Optional<String> refusal() {
    // A class that came with 5.12 tells. The version may be missing, or that of a fat jar.
    if (Test.class.getResource("extension/TestInstantiationAwareExtension.class") != null) {
      return Optional.empty();
    }
    String version = engine().flatMap(TestEngine::getVersion).orElse("an older one");
    return Optional.of(
        "@MpiTest needs JUnit Jupiter 5.12 or later, but this run has "
            + version
            + ": raise the version of org.junit.jupiter:junit-jupiter, and of the JUnit Platform"
            + " with it");
  }

  /** Returns the user's settings, with those that ranks need to run in step. */
  static Map<String, String> settings(ConfigurationParameters user) {
    Map<String, String> settings = new HashMap<>();
    user.keySet().forEach(key -> user.get(key).ifPresent(value -> settings.put(key, value)));
    settings.putIfAbsent(SEED, Long.toString(System.nanoTime()));
    settings.put("junit.jupiter.execution.parallel.enabled", "false");
    settings.put("junit.platform.output.capture.stdout", "false");
    settings.put("junit.platform.output.capture.stderr", "false");

    // Only an extension that is detected, and not declared on a method, hears of @BeforeAll.
    String ours = RankExtension.class.getName();
    if (Boolean.parseBoolean(settings.put(AUTODETECTION + "enabled", "true"))) {
      settings.computeIfPresent(AUTODETECTION + "include", (key, theirs) -> theirs + "," + ours);
    } else {
      settings.put(AUTODETECTION + "include", ours);
    }
    return settings;
  }

  static Optional<Method> method(Optional<TestSource> source) {
    return source
        .filter(MethodSource.class::isInstance)
        .map(method -> ((MethodSource) method).getJavaMethod());
  }

  static Optional<MpiTest> annotation(Method method) {
    return AnnotationSupport.findAnnotation(method, MpiTest.class);
  }

  static boolean isTemplate(UniqueId id) {
    return id.getLastSegment().getType().equals("test-template");
  }

  static boolean isClassTemplate(UniqueId id) {
    return id.getLastSegment().getType().endsWith("class-template");
  }

  /** Returns whether Jupiter finds the method a second time, as something else than a template. */
  static boolean isTestOrFactory(Method method) {
    return AnnotationSupport.isAnnotated(method, Test.class)
        || AnnotationSupport.isAnnotated(method, TestFactory.class);
  }

  /** Returns whether no annotation but ours, such as {@code @ParameterizedTest}, invokes it. */
  static boolean runsOnce(Method method) {
    return Arrays.stream(method.getAnnotations()).noneMatch(Jupiter::makesOtherTemplate);
  }

  private static boolean makesOtherTemplate(Annotation annotation) {
    Class<? extends Annotation> type = annotation.annotationType();
    return type == TestTemplate.class
        || type != MpiTest.class
            && AnnotationSupport.isAnnotated(type, TestTemplate.class)
            && Arrays.stream(type.getAnnotations()).anyMatch(Jupiter::makesOtherTemplate);
  }
}
