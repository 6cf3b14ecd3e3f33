//! What `export` writes, and that released datasets stay readable.

use std::{fs, thread};

use anyhow::Result;
use serde_json::{Value, json};
use wiretap_tests::{Run, Sandbox, copy_files, repository};

use crate::{program, query, trace_shapes};

#[test]
fn jcg_has_call_sites_with_their_declared_and_real_targets() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    trace_shapes(&sandbox, "_wiretap", &[])?;
    let methods = sandbox.run_tools("export --format jcg", 0)?.json_member("reachableMethods")?;
    let area =
        |class| json!({"name": "area", "declaringClass": class, "returnType": "I", "parameterTypes": []});
    let measure = json!({
        "method": {
            "name": "measure", "declaringClass": "LShapes;", "returnType": "I", "parameterTypes": ["LShapes$Shape;"],
        },
        "callSites": [
            {"declaredTarget": area("LShapes$Shape;"), "line": 36, "pc": 1, "targets": [area("LShapes$Square;")]},
        ],
    });
    assert!(methods.as_array().is_some_and(|methods: &Vec<Value>| methods.contains(&measure)), "{methods}");
    Ok(())
}

#[test]
fn tamiflex_and_doop_get_soots_names() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    trace_shapes(&sandbox, "_wiretap", &[])?;
    sandbox.run_tools("export --format tamiflex --out refl.log", 0)?;
    let expected = [
        "Class.forName;Shapes$Square;Shapes.main;46;;",
        "Constructor.newInstance;<Shapes$Square: void <init>()>;Shapes.main;47;;",
        "Method.invoke;<Shapes$Square: int area()>;Shapes.main;47;;",
    ];
    assert_eq!(sandbox.lines("refl.log")?, expected);

    sandbox.run_tools("export --format doop --out facts", 0)?;
    let (main, measure) = ("<Shapes: void main(java.lang.String[])>", "<Shapes: int measure(Shapes$Shape)>");
    let (square, none) = (format!("{main}/new Shapes$Square@5"), "<Immutable dctx>");
    for (relation, row) in [
        ("ReachableMethod", measure.to_owned()),
        ("CallGraphEdge", format!("{main}\t42\t{measure}\t{none}\t{none}")),
        ("NormalHeapAllocation", format!("40\t{main}\tShapes$Square\t{square}")),
        ("StaticFieldPointsTo", format!("last\tShapes\t{square}")),
        (
            "InstanceFieldPointsTo",
            format!("{main}/new Shapes@25\tkept\tShapes\t{main}/new Shapes$Shape[]@33"),
        ),
        ("ArrayIndexPointsTo", format!("{main}/new Shapes$Shape[]@33\t{square}")),
        ("VarPointsTo", format!("{none}\t{square}\t{none}\t{measure}/@parameter0")),
    ] {
        let rows = sandbox.lines(format!("facts/Dynamic{relation}.facts"))?;
        assert!(rows.contains(&row), "{row} is not among {rows:#?}");
    }
    Ok(())
}

#[test]
fn names_stay_text_for_graphviz_and_spreadsheets() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    let name = r#"=A"]\N&lt.f,g:()V"#;
    fs::create_dir(sandbox.path("_wiretap"))?;
    let heading = "caller\toffset\tline\ttarget\tcallee\tvia\tthrough\tlambda\tcount";
    fs::write(
        sandbox.path("_wiretap/calls.tsv"),
        format!("{heading}\n{name}\t1\t2\t\t{name}\tdirect\t\t\t3\n"),
    )?;

    sandbox.run_tools("export --format dot --out calls.dot", 0)?;
    let drawn = sandbox.command("dot").args(["-Tsvg", "calls.dot"]).succeed()?.stdout;
    assert!(drawn.contains(r">=A&quot;]\N&amp;lt.f,g:()V</text>"), "{drawn}");
    sandbox.run_tools("export --format csv --out calls.csv", 0)?;
    assert_eq!(query(sandbox.root(), "select callee, count from 'calls.csv'")?, [format!("'{name}|3")]);
    sandbox.run_tools("diff _wiretap calls.csv --sites", 0).map(drop)
}

#[test]
fn an_export_replaces_only_an_export_of_its_kind() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    trace_shapes(&sandbox, "run", &[])?;
    for _ in 0..2 {
        sandbox.run_tools("export run --format csv --out tables", 0)?;
        sandbox.run_tools("export run --format parquet --out dataset", 0)?;
    }
    sandbox.run_tools("diff run dataset --sites", 0)?;
    for line in ["export run --format csv --out run", "merge run --out run", "merge run --out tables"] {
        sandbox.run_without_effects(sandbox.tools(&Vec::from_iter(line.split(' '))))?.with_status(2)?;
    }
    Ok(())
}

#[test]
fn a_default_recording_is_replayed_once_for_its_tables() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    trace_shapes(&sandbox, "run", &[])?;
    sandbox.traced("", &program("Shapes")?).succeed()?;
    sandbox.run_tools("diff run _wiretap --sites", 0)?.require_mention_of(&["replaying"])?;
    assert_eq!(sandbox.run_tools("export --format dot", 0)?.stderr, "");

    sandbox.traced("recorder=ReachableMethods,outfolder=methods", &program("Shapes")?).succeed()?;
    sandbox.run_tools("export methods --format dot", 3)?.require_mention_of(&["CallGraph"])
}

#[test]
fn kept_tables_are_written_once_and_go_with_their_recording() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    trace_shapes(&sandbox, "run", &[])?;
    sandbox.traced("", &program("Shapes")?).succeed()?;
    let export = |source: &str| {
        sandbox.run_tools(&format!("export {source} --format csv --out -"), 0).map(|it| it.stdout)
    };
    let at_once = thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| export("_wiretap"))).map(|it| it.join().unwrap())
    });
    for edges in at_once {
        assert_eq!(edges?, export("run")?);
    }

    sandbox.traced("", &program("Shapes")?).succeed()?;
    let names = fs::read_dir(sandbox.path("_wiretap"))?.flatten().map(|entry| entry.file_name());
    assert_eq!(names.filter(|name| name.as_encoded_bytes().starts_with(b"tables-")).count(), 0);
    Ok(())
}

#[test]
fn a_default_recording_of_any_name_serves_every_format_and_is_never_replaced() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    sandbox.traced("", &program("Shapes")?).succeed()?;
    fs::rename(sandbox.path("_wiretap/wiretap.hist"), sandbox.path("saved"))?;
    sandbox.run_tools("export saved --format dot --out saved", 2)?.require_mention_of(&["is a history"])?;
    sandbox.run_tools("export saved --format original --out old", 0)?;
    assert!(sandbox.run_tools("parse old", 0)?.stdout.contains("Shapes.measure"));
    Ok(())
}

#[test]
fn a_dataset_of_version_1_is_still_read() -> Result<()> {
    let sandbox = Sandbox::primary()?;
    copy_files(&repository().join("tests/tests/datasets/version-1"), &sandbox.path("old"))?;
    sandbox.run_tools("merge old --out new", 0)?;
    let sql = "select program, status, exit_code, count(*) from 'runs.parquet' join 'facts.parquet' using (program) \
               group by all order by 1";
    assert_eq!(query(&sandbox.path("new"), sql)?, query(&sandbox.path("old"), sql)?);
    let edges = sandbox.run_tools("export old --program circle --format csv", 0)?.stdout;
    let edge =
        "Shapes.measure:(LShapes$Shape;)I,1,36,Shapes$Shape.area:()I,Shapes$Circle.area:()I,direct,,,1";
    assert!(edges.lines().any(|line| line.starts_with(edge)), "{edges}");
    Ok(())
}
