// classpath: /usr/share/java/jython.jar
// java-options: -Dpython.home=/usr/share/jython -Dpython.cachedir.skip=true -Dpython.import.site=false
// java-options: -Dpython.console.encoding=UTF-8 -Dpython.dont_write_bytecode=true
// The tests of Jython's unittest package that it ships whole, and those in two modules' documentation.
import org.python.util.PythonInterpreter;

public class JythonSuites {
    public static void main(String[] args) {
        new PythonInterpreter().exec(String.join("\n",
            "import doctest, unittest",
            "names = 'assertions functiontestcase loader setups skipping suite'.split()",
            "suite = unittest.defaultTestLoader.loadTestsFromNames(['unittest.test.test_' + name for name in names])",
            "suite.addTests(doctest.DocTestSuite(module) for module in ['difflib', 'json'])",
            "result = unittest.TestResult()",
            "suite.run(result)",
            "failed = result.failures + result.errors",
            "for test, _ in failed: print test",
            "print 'passed', result.testsRun - len(failed)"));
    }
}
