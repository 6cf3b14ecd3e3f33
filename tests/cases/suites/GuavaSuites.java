// classpath: /usr/share/java/guava.jar
// classpath: /usr/share/java/guava-testlib.jar
// classpath: /usr/share/java/junit4.jar
// classpath: /usr/share/java/hamcrest.jar
// The suites with which Guava tests its own collections.
import static com.google.common.collect.testing.features.CollectionFeature.*;

import com.google.common.collect.testing.*;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.MapFeature;
import com.google.common.collect.testing.google.*;
import java.util.Collections;
import junit.framework.*;

public class GuavaSuites {
    public static void main(String[] args) {
        report(ListTestSuiteBuilder.using(new ListGenerators.ImmutableListOfGenerator()).named("ImmutableList")
            .withFeatures(CollectionSize.ANY, SERIALIZABLE, ALLOWS_NULL_QUERIES).createTestSuite());
        report(SetTestSuiteBuilder.using(new SetGenerators.ImmutableSetCopyOfGenerator()).named("ImmutableSet")
            .withFeatures(CollectionSize.ANY, KNOWN_ORDER, ALLOWS_NULL_QUERIES).createTestSuite());
        report(MapTestSuiteBuilder.using(new MapGenerators.ImmutableMapGenerator()).named("ImmutableMap")
            .withFeatures(CollectionSize.ANY, KNOWN_ORDER, ALLOWS_NULL_QUERIES, MapFeature.REJECTS_DUPLICATES_AT_CREATION,
                MapFeature.ALLOWS_ANY_NULL_QUERIES)
            .createTestSuite());
    }

    static void report(TestSuite suite) {
        TestResult result = new TestResult();
        suite.run(result);
        for (TestFailure failure : Collections.list(result.failures())) System.out.println(failure);
        for (TestFailure error : Collections.list(result.errors())) System.out.println(error);
        System.out.println("passed " + (result.runCount() - result.failureCount() - result.errorCount()));
    }
}
