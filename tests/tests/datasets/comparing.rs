//! `diff` and `merge`, on real runs.

use std::fs;

use anyhow::Result;
use serde_json::json;
use wiretap_tests::{Run, Sandbox};

use crate::{MAIN, program, trace_shapes};

#[test]
fn a_run_agrees_with_each_export_of_itself() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    trace_shapes(&sandbox, "run", &[])?;
    for format in ["jcg", "doop", "csv"] {
        sandbox.run_tools(&format!("export run --format {format} --out {format}"), 0)?;
        let report = sandbox.run_tools(&format!("diff run {format} --json"), 0)?;
        assert_eq!([report.json_member("recall")?, report.json_member("precision")?], [1.0, 1.0], "{format}");
    }
    Ok(())
}

#[test]
fn a_static_graph_misses_what_it_does_not_model() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    trace_shapes(&sandbox, "run", &["circle"])?;
    let (main, measure) = ("<Shapes: void main(java.lang.String[])>", "<Shapes: int measure(Shapes$Shape)>");
    let sort = "<java.util.Arrays: void sort(java.lang.Object[],java.util.Comparator)>";
    let edges = [
        (main, "<Shapes$Circle: void <init>()>"),
        (main, "<Shapes$Square: void <init>()>"),
        (main, "<Shapes$ByName: void <init>()>"),
        (main, "<Shapes: void <init>()>"),
        (main, measure),
        (main, sort),
        (sort, "<Shapes$ByName: int compare(java.lang.Object,java.lang.Object)>"),
        (measure, "<Shapes$Circle: int area()>"),
        (measure, "<Shapes$Square: int area()>"),
    ];
    let rows = edges.map(|(caller, callee)| format!("[]\t{caller}/call/0\t[]\t{callee}\n"));
    fs::write(sandbox.path("CallGraphEdge.csv"), rows.concat())?;

    let report = sandbox.run_tools("diff run CallGraphEdge.csv --json", 1)?;
    let score = json!({
        "expected": 9, "found": 7, "recall": 7.0 / 9.0, "claimed": 7, "confirmed": 6, "precision": 6.0 / 7.0,
    });
    assert_eq!(report.json_member("edges")?, score);
    let missed = report.json_member("missed_edges")?;
    assert_eq!(
        [&missed[0]["kind"], &missed[1]["kind"], &missed[1]["caller"]],
        ["reflection", "lambda", MAIN]
    );
    sandbox.run_tools("diff run CallGraphEdge.csv --sites", 2)?.require_mention_of(&["offsets"])
}

#[test]
fn merged_runs_equal_those_jvms_in_one_folder() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    trace_shapes(&sandbox, "square", &[])?;
    trace_shapes(&sandbox, "circle", &["c"])?;
    let report = sandbox.run_tools("diff square circle --json", 1)?;
    assert_eq!(
        report.json_member("extra_methods")?,
        json!(["Shapes$Circle.<init>:()V", "Shapes$Circle.area:()I"])
    );

    for arguments in [&[][..], &["c"]] {
        let mut java = sandbox.java(None, &program("Shapes")?.with_arguments(arguments));
        java.env("JAVA_TOOL_OPTIONS", sandbox.product.agent_flag("recorder=CallGraph")).succeed()?;
    }
    sandbox.run_tools("merge square circle --out both", 0)?;
    sandbox.run_tools("diff both _wiretap --sites", 0)?;
    let calls = sandbox.lines("both/calls.tsv")?;
    assert!(calls.contains(&format!("\t\t\t\t{MAIN}\tjvm\t\t\t2")), "{calls:#?}");
    Ok(())
}
