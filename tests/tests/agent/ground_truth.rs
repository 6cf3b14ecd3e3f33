//! CallGraph, and PointsTo's facts.

use std::fs;

use anyhow::Result;
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{Jdk, Program, Run, Sandbox};

use crate::set_up;

const ROUTES: &str = "ground_truth/Routes";
const POINTERS: &str = "ground_truth/Pointers";

/// The rows of a table with these of its columns, joined by spaces. Members lose their descriptors.
fn rows(sandbox: &Sandbox, table: &str, wanted: &[&str]) -> Result<Vec<String>> {
    let lines = sandbox.lines(format!("_wiretap/{table}"))?;
    let heading: Vec<_> = lines[0].split('\t').collect();
    let row = |line: &String| {
        let cells: Vec<_> = line.split('\t').collect();
        let cell = |name| cells[heading.iter().position(|column| column == name).expect("a known column")];
        let short =
            wanted.iter().map(cell).filter_map(|cell| cell.split(':').next().filter(|cell| !cell.is_empty()));
        short.collect::<Vec<_>>().join(" ")
    };
    Ok(lines[1..].iter().map(row).collect())
}

fn assert_has(rows: &[String], expected: &[&str]) {
    for row in expected {
        assert!(rows.iter().any(|found| found == row), "no {row:?} among:\n{}", rows.join("\n"));
    }
}

#[test]
fn each_edge_says_how_it_came_about() -> Result<()> {
    let mut lambda_names = Vec::new();
    for jdk in Jdk::all() {
        let sandbox = Sandbox::new(jdk)?;
        sandbox.traced("recorder=CallGraph", &Program::named(jdk, ROUTES)?).succeed()?;
        assert_has(
            &rows(&sandbox, "calls.tsv", &["caller", "line", "callee", "via", "through", "count"])?,
            &[
                "Routes.main jvm 1",
                "Routes$Worker.run jvm 1",
                "Routes.main 55 Routes.lengthOf direct 1000",
                "Routes.main 60 Routes$Order.compare direct java/util/TimSort.countRunAndMakeAscending 2",
                "Routes.main 61 Routes.reflected reflection 1",
                "Routes.main 62 Routes.handled handle 1",
                "Routes.main 64 Routes.referred lambda 1",
                "Routes.main 65 Routes$Plugin.<clinit> jvm java/lang/Class.forName0 1",
                "Routes.main 65 Routes$Plugin.<init> reflection 1",
            ],
        );
        assert_eq!(
            rows(&sandbox, "lookups.tsv", &["caller", "line", "class"])?,
            ["Routes.main 65 Routes$Plugin"]
        );
        lambda_names.push(rows(&sandbox, "calls.tsv", &["lambda"])?.concat());
    }
    assert!(lambda_names[0].starts_with("Routes$$Lambda$"), "{lambda_names:?}");
    assert!(lambda_names.iter().all(|names| *names == lambda_names[0]), "{lambda_names:?}");
    Ok(())
}

#[test]
fn a_replay_gives_the_edges_and_facts_of_a_direct_run() -> Result<()> {
    let (sandbox, routes) = set_up(ROUTES)?;
    sandbox.traced("recorder=CallGraph+PointsTo,outfolder=direct", &routes).succeed()?;
    sandbox.traced("", &routes).succeed()?;
    sandbox.tools(&["replay", "--recorder", "CallGraph,PointsTo", "--out", "later"]).succeed()?;
    for table in ["calls.tsv", "facts.tsv"] {
        let direct = sandbox.lines(format!("direct/{table}"))?;
        assert!(direct.len() > 10);
        assert_eq!(sandbox.lines(format!("later/{table}"))?, direct);
    }
    Ok(())
}

#[test]
fn generated_classes_are_saved_under_their_exported_names() -> Result<()> {
    let (sandbox, routes) = set_up(ROUTES)?;
    sandbox.traced("recorder=CallGraph,generatedfolder=generated", &routes).succeed()?;
    let named = rows(&sandbox, "calls.tsv", &["lambda", "through"])?.join(" ");
    let named: Vec<_> = named
        .split([' ', '.'])
        .filter(|name| name.contains("$Lambda$") || name.starts_with("$Proxy"))
        .collect();
    assert_eq!(named.len(), 3, "{named:?}");
    for name in named {
        let saved = fs::read(sandbox.path(format!("generated/{name}.class")))?;
        assert!(saved.starts_with(b"\xca\xfe\xba\xbe") && !saved.windows(7).any(|bytes| bytes == b"Wiretap"));
    }
    assert!(!sandbox.path("generated/Routes.class").exists());
    Ok(())
}

#[test]
fn facts_tell_objects_apart_by_their_allocation_sites() -> Result<()> {
    for jdk in Jdk::all() {
        let sandbox = Sandbox::new(jdk)?;
        let mut pointers = Program::named(jdk, POINTERS)?.with_arguments(&["2"]);
        pointers.jvm_options.extend((jdk.release >= 25).then(|| "-XX:+UseCompactObjectHeaders".into()));
        sandbox.traced("recorder=PointsTo,pointsto=facts", &pointers).succeed()?;
        let facts = rows(&sandbox, "facts.tsv", &["kind", "member", "index", "base_class", "line", "class"])?;
        assert_has(
            &facts,
            &[
                "receiver Pointers$Base.<init> 42 Pointers$Box",
                "receiver Pointers$Base.<init> 43 Pointers$Box",
                "parameter Pointers$Box.swap 1 43 Pointers$Box",
                "return Pointers$Box.swap 18 java/lang/StringBuilder",
                "field Pointers$Base.held Pointers$Box 43 Pointers$Box",
                "field Pointers$Inner.this$0 Pointers$Inner 49 Pointers",
                "element [Ljava/lang/Object; 43 Pointers$Box",
                "element [Ljava/lang/Object; java/lang/String",
                "static Pointers.last 46 [Ljava/lang/Object;",
            ],
        );
        let swappers: Vec<_> =
            facts.iter().filter(|fact| fact.starts_with("receiver Pointers$Box.swap")).collect();
        assert_eq!(swappers, ["receiver Pointers$Box.swap 42 Pointers$Box"]);
        assert!(!sandbox.path("_wiretap/pointsto").exists());
    }
    Ok(())
}

#[test]
fn a_longer_run_has_no_more_facts() -> Result<()> {
    let (sandbox, pointers) = set_up(POINTERS)?;
    let facts_after = |rounds| {
        sandbox.traced("recorder=PointsTo,pointsto=facts", &pointers.with_arguments(&[rounds])).succeed()?;
        sandbox.lines("_wiretap/facts.tsv")
    };
    assert_eq!(facts_after("1")?, facts_after("1000000")?);
    Ok(())
}

#[test]
fn facts_give_way_to_a_history_and_say_so() -> Result<()> {
    let (sandbox, routes) = set_up(ROUTES)?;
    sandbox.traced("recorder=PointsTo+BinaryHistoryLogger", &routes).succeed()?;
    assert!(sandbox.lines("_wiretap/skipped.txt")?.iter().any(|line| line.starts_with("points-to facts")));
    let asked = sandbox.traced("recorder=PointsTo+BinaryHistoryLogger,pointsto=facts", &routes).run()?;
    asked.with_status(GAVE_UP)?.require_mention_of(&["beside BinaryHistoryLogger"])
}

#[test]
fn tables_give_each_class_its_source_and_each_method_its_signature() -> Result<()> {
    let (sandbox, pointers) = set_up(POINTERS)?;
    sandbox.traced("recorder=ReachableMethods", &pointers.with_arguments(&["1"])).succeed()?;
    let source = format!("Pointers\tfile:{}/", pointers.classes().canonicalize()?.display());
    assert_has(&sandbox.lines("_wiretap/sources.tsv")?, &[&source]);

    let (methods, signatures) =
        (sandbox.lines("_wiretap/methods.txt")?, sandbox.lines("_wiretap/signatures.txt")?);
    assert_eq!(methods.len(), signatures.len());
    let of =
        |name| &signatures[methods.iter().position(|method| method.starts_with(name)).expect("a method")];
    assert_eq!(of("Pointers.generic:"), "<T::Ljava/lang/Comparable<TT;>;>(TT;)Ljava/util/List<TT;>;");
    assert_eq!(of("Pointers.main:"), "");
    Ok(())
}
