//! The programs of `cases/explore`. A faulty one needs one preemption, or two, and its history must replay.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use wiretap_tests::status::DEADLOCKED;
use wiretap_tests::{Case, Jdk, Sandbox, settings, suite};

use crate::report;

/// To save time, only these run unasked.
const QUICK: [&str; 5] =
    ["SharedList::jdk8", "Spinners::jdk11", "SleepAsOrder::jdk17", "Deadlines::jdk21", "LostWakeUp::jdk25"];

pub fn trials() -> Result<Vec<Trial>> {
    let if_due = |trial: Trial| {
        let is_due = settings::repeats() > 1 || QUICK.contains(&trial.name());
        trial.with_ignored_flag(!is_due)
    };
    Ok(suite::case_trials("explore", check, |_, _, _| true)?.into_iter().map(if_due).collect())
}

fn check(case: &Case, jdk: &'static Jdk) -> Result<()> {
    let (sandbox, program) = (Sandbox::new(jdk)?, case.compile(jdk)?);
    if case.failure.is_none() {
        let runs = 8 * settings::repeats();
        let report = report(&sandbox, &["--runs", &runs.to_string()], &program, 0)?;
        ensure!(
            report["runs"] == runs && sandbox.path("_wiretap").read_dir()?.next().is_none(),
            "{report:#}"
        );
        return Ok(());
    }

    let report = report(&sandbox, &["--runs", "200"], &program, 1)?;
    let preemptions = report["preemptions"].as_array().map_or(&[][..], Vec::as_slice);
    ensure!(matches!(preemptions.len(), 1 | 2) && report["replays"] == true, "{report:#}");
    if let Some(class) = &case.stopped_in {
        ensure!(
            preemptions.iter().any(|preemption| preemption["stack"][0]["class"] == **class),
            "{report:#}"
        );
    }
    let is_deadlock = case.failure.as_deref() == Some("deadlock");
    let replayed =
        sandbox.run(sandbox.expansion("events"))?.with_status(if is_deadlock { DEADLOCKED } else { 1 })?;
    ensure!(replayed.stdout == "start\n", "{replayed}");
    replayed.require_mention_of(&[if is_deadlock { "deadlock" } else { "AssertionError" }])
}
