//! CallGraph's edges and counts equal those of an agent that reads the stack at every method entry.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use wiretap_tests::{Jdk, Program, Run, Sandbox, Size, Workload};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    caller: String,
    callee: String,
    offset: Option<u32>,
}

type Counts = BTreeMap<Edge, u64>;

fn add(counts: &mut Counts, [caller, offset, callee, count]: [&str; 4]) -> Result<()> {
    let edge = Edge { caller: caller.into(), callee: callee.into(), offset: offset.parse().ok() };
    *counts.entry(edge).or_default() += count.parse::<u64>()?;
    Ok(())
}

/// Also returns the empty class initialisers that ran, whose callers the oracle cannot see.
fn oracles_edges(sandbox: &Sandbox, program: &Program) -> Result<(Counts, Vec<String>)> {
    sandbox.build_library("drop_in/edge_oracle.c", "oracle.so")?;
    sandbox.java(Some("-agentpath:./oracle.so=oracle.tsv"), program).succeed()?;
    let (mut counts, mut empty_initialisers) = (Counts::new(), Vec::new());
    for line in sandbox.lines("oracle.tsv")? {
        match line.split('\t').collect::<Vec<_>>()[..] {
            [initialiser] => empty_initialisers.push(initialiser.to_owned()),
            ref cells => add(&mut counts, cells.try_into()?)?,
        }
    }
    Ok((counts, empty_initialisers))
}

fn our_edges(sandbox: &Sandbox, program: &Program) -> Result<Counts> {
    sandbox.traced("recorder=CallGraph", program).succeed()?;
    let lines = sandbox.lines("_wiretap/calls.tsv")?;
    let mut counts = Counts::new();
    for line in &lines[1..] {
        let row: BTreeMap<_, _> = lines[0].split('\t').zip(line.split('\t')).collect();
        // The oracle cannot tell which calls are the JVM's, so a call may not lose its offset on that word alone.
        let is_by_jvm = row["callee"].contains(".<clinit>:")
            || [row["callee"], row["through"]].iter().any(|method| method.contains(".loadClass:"));
        let may_lack_offset = row["caller"].is_empty() || row["via"] == "jvm" && is_by_jvm;
        ensure!(may_lack_offset || !row["offset"].is_empty(), "an edge has no offset: {line}");
        add(&mut counts, ["caller", "offset", "callee", "count"].map(|column| row[column]))?;
    }
    Ok(counts)
}

/// Returns the edges, once they are found equal.
fn require_same_edges(sandbox: &Sandbox, program: &Program) -> Result<Counts> {
    let (mut ours, (mut oracles, empty_initialisers)) =
        (our_edges(sandbox, program)?, oracles_edges(sandbox, program)?);
    for initialiser in empty_initialisers {
        oracles.retain(|edge, _| edge.callee != initialiser);
        let calls: u64 =
            ours.extract_if(.., |edge, _| edge.callee == initialiser).map(|(_, count)| count).sum();
        ensure!(calls == 1, "{initialiser} ran once, and not {calls} times");
    }
    let mut expected = Counts::new();
    for (edge, count) in oracles {
        let by_jvm = Edge { offset: None, ..edge.clone() };
        let is_by_jvm = !ours.contains_key(&edge) && ours.contains_key(&by_jvm);
        *expected.entry(if is_by_jvm { by_jvm } else { edge }).or_default() += count;
    }
    let edges: BTreeSet<_> = ours.keys().chain(expected.keys()).collect();
    let differing = edges.into_iter().filter(|edge| ours.get(edge) != expected.get(edge));
    let differences: Vec<_> = differing
        .map(|edge| format!("{edge:?}: ours {:?}, the oracle's {:?}", ours.get(edge), expected.get(edge)))
        .collect();
    if !differences.is_empty() {
        let (count, first) = (differences.len(), differences[..differences.len().min(20)].join("\n"));
        bail!("on {}, {count} of {} edges differ:\n{first}", sandbox.jdk, expected.len());
    }
    Ok(ours)
}

#[test]
fn on_every_indirect_way_of_calling_and_every_jdk() -> Result<()> {
    for jdk in Jdk::all() {
        let (sandbox, program) = Sandbox::with_program(jdk, "drop_in/IndirectCalls")?;
        let edges = require_same_edges(&sandbox, &program)?;
        for callee in ["$Mortal.finalize:", "$ByName.<clinit>:", "$Item.compareTo:", "$Guest.run:"] {
            assert!(edges.keys().any(|edge| edge.callee.contains(callee)), "{callee} on {jdk}");
        }
    }
    Ok(())
}

fn require_same_edges_on(name: &str) -> Result<()> {
    let sandbox = Sandbox::primary()?;
    let workload = Workload::all(Size::Tiny)?.into_iter().find(|workload| workload.name == name);
    let mut program = workload.context("no such workload")?.program(sandbox.jdk)?;
    // With every identity hash the same, the program's own hash tables collide alike in both runs.
    program.jvm_options = ["-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2"].map(Into::into).into();
    let edges = require_same_edges(&sandbox, &program)?;
    assert!(edges.len() > 1000, "{} edges", edges.len());
    Ok(())
}

#[test]
fn on_rhino() -> Result<()> {
    require_same_edges_on("rhino")
}

#[test]
fn on_clojure() -> Result<()> {
    require_same_edges_on("clojure")
}
