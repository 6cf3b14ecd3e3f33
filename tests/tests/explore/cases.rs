//! The programs of `cases/explore`. A faulty one needs a single preemption, and its history must replay.

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use wiretap_tests::{Case, Jdk, Sandbox, settings, suite};

use crate::report;

const DEADLOCKED: i32 = 124;

/// To save time, each case runs on one JDK, and only every third does unless `WIRETAP_REPEATS` asks for more.
pub fn trials() -> Result<Vec<Trial>> {
    suite::case_trials("explore", check, |row, _, jdk| {
        settings::repeats() > 1 || Jdk::all().get(row % (2 * Jdk::all().len())) == Some(jdk)
    })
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
    ensure!(preemptions.len() == 1 && report["replays"] == true, "{report:#}");
    if let Some(class) = &case.stopped_in {
        ensure!(preemptions[0]["stack"][0]["class"] == **class, "{report:#}");
    }
    let is_deadlock = case.failure.as_deref() == Some("deadlock");
    let replayed =
        sandbox.run(sandbox.expansion("events"))?.with_status(if is_deadlock { DEADLOCKED } else { 1 })?;
    ensure!(replayed.stdout == "start\n", "{replayed}");
    replayed.require_mention_of(&[if is_deadlock { "deadlock" } else { "AssertionError" }])
}
