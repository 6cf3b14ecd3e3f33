//! The analysis of Travioli's traces, against a plain transcription of its rules.

mod oracle;
mod programs;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::ops::Range;

use wiretap_traversals::travioli::{self, Options, Trace};
use wiretap_traversals::{Analysis, Cost, Findings};

use crate::programs::Row;

/// The script whose functions are excluded.
const LIBRARY: i32 = 2;

fn analyse(rows: &[Row], options: &Options) -> anyhow::Result<Analysis> {
    let folder = tempfile::tempdir()?;
    let trace = Trace::in_folder(folder.path());
    let spans = (0..programs::LOCATIONS).fold(String::new(), |mut spans, id| {
        _ = write!(spans, r#""{id}": [{id}, 1, {id}, 2], "#);
        spans
    });
    let script = |name| format!(r#"{{{spans} "originalCodeFileName": "{name}"}}"#);
    fs::write(
        &trace.source_map,
        format!(r#"{{"1": {}, "{LIBRARY}": {}}}"#, script("a.js"), script("node_modules/b.js")),
    )?;
    fs::write(&trace.strings, "[]")?;
    fs::write(&trace.events, rows.iter().map(Row::to_string).collect::<String>())?;
    travioli::analyse(&trace, options, drop)
}

/// Leaves what Travioli has too, and the lines of each graph in order.
fn comparable(mut analysis: Analysis) -> Analysis {
    analysis.places.clear();
    analysis
        .structures
        .values_mut()
        .flat_map(|points| points.values_mut())
        .for_each(|point| point.cost = Cost::default());
    for graph in analysis.graphs.values_mut() {
        let lines: BTreeSet<_> = graph.lines().filter(|line| line.contains("label")).collect();
        *graph = Vec::from_iter(lines).join("\n");
    }
    analysis
}

/// With no buffer each activation is surveyed alone. That also gives the costs, which the oracle lacks.
fn assert_gives_the_oracles_results(program: fn(u64) -> Vec<Row>, seeds: Range<u64>) {
    let (mut traversals, mut redundant, count) = (0, 0, seeds.clone().count());
    for seed in seeds {
        let rows = program(seed);
        let expected = comparable(oracle::analyse(&rows));
        let [plain, others @ ..] = [0, 1 + seed as usize % 40, 1 << 20]
            .map(|buffer| analyse(&rows, &Options { buffer, ..Options::default() }).unwrap());
        assert_eq!(others, [plain.clone(), plain.clone()], "seed {seed}");
        assert_eq!(comparable(plain), expected, "seed {seed}");
        let points = expected.structures.values().flat_map(|points| points.values());
        traversals += points.clone().count();
        redundant += points.filter(|point| point.is_redundant).count();
    }
    assert!(
        traversals > count && redundant > count / 5,
        "the programs are too dull: {traversals}, {redundant}"
    );
}

#[test]
fn random_programs_give_the_oracles_results_whatever_the_buffer() {
    assert_gives_the_oracles_results(programs::random, 0..150);
}

#[test]
fn random_recursions_give_the_oracles_results_whatever_the_buffer() {
    assert_gives_the_oracles_results(programs::recursive, 0..150);
}

#[test]
#[ignore = "takes minutes"]
fn many_more_programs_give_the_oracles_results() {
    assert_gives_the_oracles_results(programs::recursive, 150..5000);
    assert_gives_the_oracles_results(programs::random, 150..2000);
}

#[test]
fn a_deep_recursion_is_analysed_whole_with_no_credit() {
    let analysis = analyse(
        &programs::list_by_recursion(20_000, &[(7, 1)]),
        &Options { credit: 0, ..Options::default() },
    )
    .unwrap();
    assert_eq!((analysis.activations, analysis.abridged), (20_000, 0));
    assert_eq!(analysis.structures["(a.js[1:1-1:2]).0"].values().next().unwrap().most_reads, 20_000);
}

#[test]
fn a_tangled_recursion_is_abridged_to_the_same_results() {
    let rows = programs::list_by_recursion(1200, &[(7, 1), (8, 2), (7, 1), (9, 2)]);
    let [abridged, whole] = [1000, usize::MAX]
        .map(|credit| comparable(analyse(&rows, &Options { credit, ..Options::default() }).unwrap()));
    assert!(abridged.abridged > 300 && whole.abridged == 0);
    assert_eq!(Analysis { abridged: 0, ..abridged }, whole);
}

#[test]
fn growth_tells_a_quadratic_scan_from_a_bounded_one() {
    let findings = |scans, length| {
        Findings::of(&analyse(&programs::rescans(scans, length), &Options::default()).unwrap())
    };
    let growth_to = |scans, length| {
        let mut larger = findings(scans, length);
        assert_eq!(larger.redundant[0].reads, u64::from((scans - 1) * length));
        larger.compare_with(&findings(10, 10));
        larger.redundant[0].growth.map(|growth| (growth.power.map(f64::round), growth.superlinear))
    };
    assert_eq!(growth_to(40, 40), Some((Some(2.), true)));
    assert_eq!([growth_to(40, 10), growth_to(10, 40)], [Some((Some(1.), false)); 2]);
    assert_eq!(growth_to(10, 10), Some((None, false)));
}

#[test]
fn an_end_without_a_call_is_refused() {
    let error = format!("{:#}", analyse(&[Row::End], &Options::default()).unwrap_err());
    assert!(error.ends_with("trace.csv: line 1: no call is open"), "{error}");
}
