//! `reachable.txt` and the name tables beside it.

use anyhow::Result;
use wiretap_tests::{Jdk, REACHABLE, Recorder, Run, Sandbox};

use crate::set_up;

#[test]
fn methods_are_listed_once_in_order_of_first_entry() -> Result<()> {
    let (sandbox, greeter) = set_up("Greeter")?;
    sandbox.traced(Recorder::Reachable.options(), &greeter).succeed()?;
    assert_eq!(
        sandbox.lines(REACHABLE)?,
        [
            "Greeter.<clinit>:()V",
            "Greeter.main:([Ljava/lang/String;)V",
            "Greeter$Audience.<init>:()V",
            "Greeter$Audience.name:()Ljava/lang/String;",
            "Greeter.append:(Ljava/lang/String;)V",
            "Greeter.flush:()V",
        ]
    );
    Ok(())
}

#[test]
fn the_jit_finds_no_probe_in_a_warm_method() -> Result<()> {
    const SHOW_INLINING: [&str; 3] = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintInlining", "-Xbatch"];
    for (jdk, recorder) in
        Jdk::all().iter().flat_map(|jdk| [(jdk, Recorder::Reachable), (jdk, Recorder::Analyzer)])
    {
        let (sandbox, mut program) = Sandbox::with_program(jdk, "Warms")?;
        program.jvm_options.extend(SHOW_INLINING.map(String::from));
        let inlining = sandbox.traced(recorder.options(), &program).succeed()?.stdout;
        assert!(inlining.contains("Warms::inner") && !inlining.contains("firstEntry"), "{jdk}: {inlining}");
        let methods = ["main:([Ljava/lang/String;)V", "outer:(I)I", "inner:(I)I", "late:()V"];
        assert_eq!(sandbox.lines(REACHABLE)?, methods.map(|method| format!("Warms.{method}")));
    }
    Ok(())
}

#[test]
fn the_name_tables_describe_the_traced_classes() -> Result<()> {
    let (sandbox, greeter) = set_up("Greeter")?;
    sandbox.traced("recorder=ReachableMethods+BinaryHistoryLogger", &greeter).succeed()?;
    assert_eq!(sandbox.lines("_wiretap/classes.txt")?, ["Greeter", "Greeter$Audience"]);
    assert_eq!(sandbox.lines("_wiretap/skipped.txt")?, [""; 0]);
    for (table, entry) in [
        ("methods.txt", "Greeter.unused:()V"),
        ("fields.txt", "Greeter.LINE:Ljava/lang/StringBuilder;"),
        ("instructions.txt", "Greeter.append:(Ljava/lang/String;)V!0"),
    ] {
        let lines = sandbox.lines(format!("_wiretap/{table}"))?;
        assert!(lines.iter().any(|line| line == entry), "{table} lacks {entry}: {lines:#?}");
    }
    Ok(())
}

#[test]
fn every_recorder_writes_the_name_tables() -> Result<()> {
    for recorder in [Recorder::Reachable, Recorder::PointsTo, Recorder::History] {
        let (sandbox, greeter) = set_up("Greeter")?;
        sandbox.traced(recorder.options(), &greeter).succeed()?;
        for table in ["classes.txt", "methods.txt", "fields.txt", "instructions.txt", "skipped.txt"] {
            assert!(sandbox.path("_wiretap").join(table).is_file(), "{recorder} wrote no {table}");
        }
    }
    Ok(())
}

#[test]
fn a_class_that_a_lookup_defines_is_listed_once() -> Result<()> {
    let (sandbox, program) = set_up("DefinesByLookup")?;
    sandbox.traced(Recorder::Reachable.options(), &program).succeed()?;
    let listed = sandbox.lines("_wiretap/classes.txt")?;
    assert_eq!(listed, ["DefinesByLookup", "DefinesByLookup$Bare", "DefinesByLookup$Coded"]);
    Ok(())
}
