//! No recorder changes what a program prints or how it exits. The cases are in `cases/transparency`.
//!
//! To save time, the JDKs take the cases in rotation. `--include-ignored` runs the rest.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use wiretap_tests::{Case, Jdk, Outcome, Program, REACHABLE, Recorder, Sandbox, suite};

fn main() -> Result<ExitCode> {
    suite::run(suite::case_trials("transparency", check, suite::on_one_jdk)?)
}

fn check(case: &Case, jdk: &Jdk) -> Result<()> {
    ensure!(!case.reaches.is_empty() && !case.never.is_empty(), "a case needs 'reaches' and 'never' lines");
    let program = case.compile(jdk)?;
    let sandbox = Sandbox::new(jdk)?;
    let plain = sandbox.run(sandbox.java(None, &program))?;
    ensure!(plain.status == case.status && !plain.stdout.is_empty(), "broken without any agent\n{plain}");

    Recorder::each(&Recorder::ALL, |recorder| check_recorder(case, jdk, &program, &plain, recorder))
}

fn check_recorder(
    case: &Case,
    jdk: &Jdk,
    program: &Program,
    plain: &Outcome,
    recorder: Recorder,
) -> Result<()> {
    let sandbox = Sandbox::new(jdk)?;
    sandbox.run(sandbox.traced(recorder.options(), program))?.require_same_as(plain)?;
    sandbox.require_results_of(recorder)?;
    if matches!(recorder, Recorder::Reachable | Recorder::ReachableJdk | Recorder::Analyzer) {
        let listed = sandbox.lines(REACHABLE)?;
        let missing: Vec<_> = case.reaches.iter().filter(|method| !listed.contains(method)).collect();
        let invented: Vec<_> = case.never.iter().filter(|method| listed.contains(method)).collect();
        ensure!(missing.is_empty(), "ran but not listed: {missing:?}");
        ensure!(invented.is_empty(), "listed but never ran: {invented:?}");
    }
    Ok(())
}
