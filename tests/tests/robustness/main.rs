//! The agent in hard conditions. The programs are in `programs/robustness`.
//!
//! To save time, the JDKs and recorders take turns. `--ignored` runs the tests named `full`, which have them all.

mod churn;
mod debugger;
mod disks;
mod ids;
mod refusals;
mod settings;
mod suites;
mod verifier;

use std::process::ExitCode;

use anyhow::Result;
use libtest_mimic::Trial;
use wiretap_tests::{Jdk, Program, Recorder, suite};

fn main() -> Result<ExitCode> {
    let groups = [
        settings::trials(),
        debugger::trials(),
        refusals::trials(),
        disks::trials(),
        verifier::trials()?,
        suites::trials()?,
        ids::trials(),
        churn::trials(),
    ];
    suite::run(groups.into_iter().flatten().collect())
}

/// The oldest JDK's classes run on all.
fn program(name: &str) -> Result<Program> {
    Program::named(Jdk::oldest(), &format!("robustness/{name}"))
}

fn full_trial(name: &str, jdk: &Jdk, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    suite::trial(format!("full::{name}::{jdk}"), jdk, 8, test).with_ignored_flag(true)
}

/// A full test on each of `jdks`, and a quick one on the JDK and the two recorders whose turn it is in this row.
fn in_rotation(
    name: &str,
    row: usize,
    jdks: &[&'static Jdk],
    test: impl Fn(&'static Jdk, &[Recorder]) -> Result<()> + Clone + Send + 'static,
) -> Vec<Trial> {
    let full = jdks.iter().map(|&jdk| {
        let test = test.clone();
        full_trial(name, jdk, move || test(jdk, &Recorder::ALL))
    });
    let in_turn =
        |is_serial| Recorder::ALL.into_iter().filter(|it| it.is_serial() == is_serial).cycle().nth(row);
    let recorders: Vec<_> = [true, false].into_iter().filter_map(in_turn).collect();
    let quick = jdks.iter().cycle().nth(row).map(|&jdk| {
        let test = test.clone();
        suite::trial(format!("{name}::{jdk}"), jdk, 8, move || test(jdk, &recorders))
    });
    full.chain(quick).collect()
}
