//! Races and deadlocks are predicted from one passing run, and can be made to happen. The cases are in `cases/predict`.

mod confirming;
mod details;

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::Value;
use wiretap_tests::suite::sandboxed;
use wiretap_tests::{Case, Jdk, Outcome, Program, Sandbox, suite};

type Check = fn(&Sandbox) -> Result<()>;

fn main() -> Result<ExitCode> {
    let mut trials = suite::case_trials("predict", check, suite::on_one_jdk)?;
    for (row, (name, test)) in confirming::TESTS.into_iter().chain(details::TESTS).enumerate() {
        for jdk in Jdk::all() {
            let trial = sandboxed(name, jdk, test);
            // What the details touch differs most between JDKs.
            let is_due = row >= confirming::TESTS.len() || suite::on_one_jdk(row, 8, jdk);
            trials.push(trial.with_ignored_flag(!is_due));
        }
    }
    suite::run(trials)
}

fn check(case: &Case, jdk: &Jdk) -> Result<()> {
    let sandbox = Sandbox::new(jdk)?;
    let recorded = sandbox.run(sandbox.traced("", &case.compile(jdk)?))?.with_status(0)?;
    ensure!(recorded.stdout == "ok\n", "the program did not pass\n{recorded}");

    let found = sandbox.run(sandbox.tools(&["bugs", "_wiretap", "--json"]))?;
    let (races, deadlocks) = (list(&found, "races")?, list(&found, "deadlocks")?);
    let fields: BTreeSet<String> =
        races.iter().filter_map(|race| race["field"].as_str()).map(Into::into).collect();
    if let Some(expected) = &case.races {
        let [missed, wrong] = [expected - &fields, &fields - expected];
        ensure!(
            missed.is_empty() && wrong.is_empty(),
            "missed {missed:?}, and wrongly found {wrong:?}\n{found}"
        );
    }
    ensure!(Some(deadlocks.len()) == case.deadlocks, "found {} deadlocks\n{found}", deadlocks.len());
    found.with_status(i32::from(races.len() + deadlocks.len() > 0)).map(drop)
}

fn list(outcome: &Outcome, key: &str) -> Result<Vec<Value>> {
    Ok(serde_json::from_value(outcome.json_member(key)?)?)
}

/// A program that every JDK runs.
fn program(class: &str) -> Result<Program> {
    Program::named(Jdk::oldest(), &format!("prediction/{class}"))
}
