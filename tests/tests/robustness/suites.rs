//! Real projects' own tests give the same results under each recorder. The drivers are in `cases/suites`.

use std::sync::Arc;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use wiretap_tests::{Case, Jdk, Recorder, Run, Sandbox, files_under, repository};

use crate::in_rotation;

const FEWEST_TESTS: usize = 40;

pub fn trials() -> Result<Vec<Trial>> {
    let mut trials = Vec::new();
    for (row, file) in files_under(&repository().join("tests/cases/suites"))?.iter().enumerate() {
        let case = Arc::new(Case::load(file)?);
        let name = format!("suites::{}", case.name);
        let own =
            in_rotation(&name, row, &[Jdk::primary()], move |jdk, recorders| check(&case, jdk, recorders));
        // Only the first suite is quick enough for every run.
        trials.extend(own.into_iter().filter(|trial| row == 0 || trial.has_ignored_flag()));
    }
    Ok(trials)
}

fn check(case: &Case, jdk: &Jdk, recorders: &[Recorder]) -> Result<()> {
    let program = case.compile(jdk)?;
    let plain = Sandbox::new(jdk).and_then(|sandbox| sandbox.java(None, &program).succeed())?;
    let passed = plain.stdout.lines().filter_map(|line| line.strip_prefix("passed ")?.parse::<usize>().ok());
    ensure!(passed.sum::<usize>() >= FEWEST_TESTS, "few tests pass even without the agent\n{plain}");
    eprintln!("{}", plain.stdout);
    Recorder::each(recorders, |recorder| {
        let sandbox = Sandbox::new(jdk)?;
        sandbox.traced(recorder.options(), &program).run()?.require_same_as(&plain)?;
        sandbox.require_results_of(recorder)
    })
}
