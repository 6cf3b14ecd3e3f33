package workloads;

import groovy.lang.GroovyShell;

/** Compiles a Groovy script to classes, and calls it through Groovy's dynamic dispatch. Scale: rounds. */
public final class Groovy {
  public static void main(String[] args) throws Exception {
    Object result = new GroovyShell().parse(Harness.read(args[1])).invokeMethod("mix", Integer.parseInt(args[0]));
    Harness.report("groovy", Harness.mix(0, result.toString()));
  }
}
