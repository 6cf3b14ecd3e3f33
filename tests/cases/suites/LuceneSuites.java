// classpath: /usr/share/java/lucene-core-8.7.0.jar
// classpath: /usr/share/java/lucene-codecs-8.7.0.jar
// classpath: /usr/share/java/lucene-test-framework-8.7.0.jar
// classpath: /usr/share/java/randomizedtesting-runner.jar
// classpath: /usr/share/java/junit4.jar
// classpath: /usr/share/java/hamcrest.jar
// java-options: -ea -Dtests.seed=1 -Dtests.locale=en -Dtests.timezone=UTC -Djava.io.tmpdir=.
// Lucene's tests of a directory, which have threads, locks and files, as it applies them to its own.
import java.io.IOException;
import java.nio.file.Path;
import org.apache.lucene.store.*;
import org.junit.runner.JUnitCore;
import org.junit.runner.Result;

public class LuceneSuites {
    public static class TestNioDirectory extends BaseDirectoryTestCase {
        @Override
        protected Directory getDirectory(Path path) throws IOException {
            return new NIOFSDirectory(path);
        }
    }

    public static void main(String[] args) {
        Result result = new JUnitCore().run(TestNioDirectory.class);
        result.getFailures().forEach(System.out::println);
        System.out.println("passed " + (result.getRunCount() - result.getFailureCount()));
    }
}
