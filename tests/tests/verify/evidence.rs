//! Tasks, single methods, and what is written for a counterexample.

use std::fs;

use anyhow::Result;
use wiretap_tests::{Run, Sandbox};

use crate::{compile, program, require};

const LIBRARY: &str = "package lib;
public class Library {
    int size;
    Library(int size) { this.size = size; }
    public static int last(int[] a) { return a == null ? 0 : a[a.length - 1]; }
    public static void copy(long[] from, long[] to) { from[0] = 1; to[0] = 2; assert from[0] == 1; }
    public static void clamp(int x) { assert Math.max(0, Math.min(x, 9)) <= 9; }
    public static void clamp(char c, String s) { assert !(s.equals(\"a\\n\") && c == 'x'); }
    public void grow(Library other) { assert other == null || other.size != size + 7; }
    public void same() { assert size == size; }
}";

#[test]
fn a_task_gives_witnesses_and_a_history() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    fs::create_dir(sandbox.path("sources"))?;
    fs::copy(program("java/caught_invalid.java"), sandbox.path("sources/Main.java"))?;
    fs::write(sandbox.path("assert.prp"), "CHECK( init(Main.main()), LTL(G assert) )\r\n")?;
    let task = "format_version: \"2.0\"\ninput_files: [sources/]\nproperties:\n  - property_file: assert.prp\n    expected_verdict: true\n";
    fs::write(sandbox.path("task.yml"), task)?;
    require(&sandbox, "false", &["task.yml", "--witness", "w.graphml", "--history", "run"])?;
    let query = "concat(//*[@key='assumption'], //*[@key='startline'], //*[@key='assumption.scope'], //*[@key='programhash'])";
    let found = sandbox.command("xmllint").args(["--xpath", query, "w.graphml"]).succeed()?.stdout;
    let hash = sandbox.command("sha256sum").arg("sources/Main.java").succeed()?.stdout;
    assert_eq!(found.trim(), format!("\\result = 3;7java::LMain;.main([Ljava/lang/String;)V{}", &hash[..64]));
    sandbox
        .tools(&["replay", "run"])
        .run()?
        .with_status(1)?
        .require_mention_of(&["AssertionError", "Main.java:14"])
}

#[test]
fn a_method_needs_no_harness_and_gives_a_failing_test() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    compile(&sandbox, &[("Library".into(), LIBRARY.into())])?;
    let check = |verdict, method: &str, more: &[&str]| {
        require(
            &sandbox,
            verdict,
            &[&["--class-path=classes", &format!("--method=lib.Library.{method}")], more].concat(),
        )
    };
    check("true", "last", &[])?;
    check("true", "clamp(I)V", &[])?;
    check("unknown", "same", &[])?;
    let empty = check("false", "last", &["--exceptions", "--witness=w.yml"])?;
    assert_eq!(empty["counterexample"]["call"][0], "int[] input1 = {};");
    assert!(fs::read_to_string(sandbox.path("w.yml"))?.contains("type: target"));
    let overloaded =
        sandbox.tools(&["verify", "--class-path=classes", "--method=lib.Library.clamp"]).run()?;
    overloaded.with_status(2)?.require_mention_of(&["lib.Library.clamp(I)V"])?;

    let mut tests = Vec::new();
    for (method, name) in [("copy", "CopyTest"), ("clamp(C", "ClampTest"), ("grow", "GrowTest")] {
        check("false", method, &["--junit", &format!("{name}.java")])?;
        tests.push((name.into(), fs::read_to_string(sandbox.path(format!("{name}.java")))?));
    }
    compile(&sandbox, &tests)?;
    let mut junit = sandbox.command(sandbox.jdk.tool("java"));
    junit.args(["-cp", "classes:/usr/share/java/junit4.jar", "org.junit.runner.JUnitCore"]);
    let printed = junit.args(tests.iter().map(|(name, _)| format!("lib.{name}"))).run()?.stdout;
    assert_eq!(printed.matches("java.lang.AssertionError").count(), 3, "{printed}");
    Ok(())
}
