//! Virtual threads under the parallel recorders, where they share their carriers' tables and borrow buffers.

use std::fs;

use anyhow::Result;
use wiretap_tests::{Case, Jdk, Program, Run, Sandbox, files_under, repository};

const THREADS: usize = 1000;
const STEPS: usize = 3000;

#[test]
fn probes_in_the_jdks_own_code_for_mounting_do_not_hang() -> Result<()> {
    let case = Case::load(&repository().join("tests/cases/transparency/VirtualThreadMonitors.java"))?;
    for jdk in Jdk::all().iter().filter(|jdk| jdk.release >= 21) {
        let (sandbox, options) = (Sandbox::new(jdk)?, "ignoredprefixes=,overapproximation=/dev/null");
        let recorders = "recorder=ReachableMethods+CallGraph+PointsTo";
        sandbox.traced(&format!("{recorders},{options}"), &case.compile(jdk)?).succeed()?;
        let edges = sandbox.lines("_wiretap/calls.tsv")?;
        let add = edges.iter().find(|edge| edge.contains("\tVirtualThreadMonitors.add:(I)V\t"));
        assert!(add.is_some_and(|edge| edge.ends_with("\t200")), "{add:?} on {jdk}");
    }
    Ok(())
}

#[test]
fn a_probe_does_not_wait_for_an_unmount_that_its_thread_holds_up() -> Result<()> {
    for jdk in Jdk::all().iter().filter(|jdk| (21..25).contains(&jdk.release)) {
        let (sandbox, mut program) = Sandbox::with_program(jdk, "HeldUnmount")?;
        program.jvm_options.push("--add-opens=java.base/java.lang=ALL-UNNAMED".into());
        sandbox.traced("recorder=ReachableMethods+CallGraph,ignoredprefixes=", &program).succeed()?;
        let edges = sandbox.lines("_wiretap/calls.tsv")?;
        let is_call =
            |edge: &String| edge.starts_with("HeldUnmount.main:") && edge.contains("HeldUnmount.inside:");
        assert!(edges.iter().any(is_call), "on {jdk}");
    }
    Ok(())
}

#[test]
fn each_call_is_counted_once_and_traced_in_its_threads_order() -> Result<()> {
    for jdk in Jdk::all().iter().filter(|jdk| jdk.release >= 21) {
        let sandbox = Sandbox::new(jdk)?;
        sandbox
            .traced("recorder=CallGraph+PointsTo,pointsto=trace", &Program::named(jdk, "Crowd")?)
            .succeed()?;

        let edges = sandbox.lines("_wiretap/calls.tsv")?;
        let step = edges.iter().find(|edge| edge.contains("\tCrowd.step:()V\t")).expect("an edge to step");
        assert!(step.ends_with(&format!("\t{}", THREADS * STEPS)), "{step}");

        // Every virtual thread does the same, so their traces are equal. The other is main's.
        let files = files_under(&sandbox.path("_wiretap/pointsto"))?;
        let traces = files.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?;
        let longest = traces.iter().max_by_key(|trace| trace.len()).expect("a trace");
        assert!(longest.len() > 3 * 5 * STEPS);
        assert_eq!(
            (traces.len(), traces.iter().filter(|&trace| trace == longest).count()),
            (THREADS + 1, THREADS)
        );
    }
    Ok(())
}
