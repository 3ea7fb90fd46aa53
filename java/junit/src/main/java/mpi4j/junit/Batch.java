package mpi4j.junit;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.platform.engine.UniqueId;

/**
 * Tests of one class for ranks to run.
 *
 * @param done those among them that have a result from earlier ranks
 * @param settings JUnit's configuration parameters
 */
record Batch(List<UniqueId> selection, Set<UniqueId> done, Map<String, String> settings)
    implements Serializable {}
