//! No recorder changes what a program prints or how it exits. The cases are in `cases/transparency`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use wiretap_tests::{Case, Jdk, Outcome, Program, REACHABLE, Recorder, Sandbox, settings, suite};

fn main() -> Result<ExitCode> {
    suite::run_cases("transparency", check)
}

fn check(case: &Case, jdk: &Jdk) -> Result<()> {
    ensure!(!case.reaches.is_empty() && !case.never.is_empty(), "a case needs 'reaches' and 'never' lines");
    let program = case.compile(jdk)?;
    let sandbox = Sandbox::new(jdk)?;
    let plain = sandbox.run(sandbox.java(None, &program))?;
    ensure!(plain.status == case.status && !plain.stdout.is_empty(), "broken without any agent\n{plain}");

    // Which recorders fail says much about the cause, so all of them get their turn.
    let failures: Vec<_> = recorders_for(case, jdk)
        .filter_map(|recorder| {
            let error = check_recorder(case, jdk, &program, &plain, recorder).err()?;
            Some(format!("[{recorder}] {error:#}"))
        })
        .collect();
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

/// All recorders on the primary JDK. The others share them out, so that each case meets each recorder on one of those.
fn recorders_for(case: &Case, jdk: &Jdk) -> impl Iterator<Item = Recorder> {
    let others: Vec<_> = Jdk::all().iter().filter(|&other| other != Jdk::primary()).collect();
    let turn = others.iter().position(|&other| other == jdk).filter(|_| settings::repeats() == 1);
    let is_due = move |&(index, _): &(usize, Recorder)| {
        turn.is_none_or(|turn| (case.name.len() + index) % others.len() == turn)
    };
    Recorder::ALL.into_iter().enumerate().filter(is_due).map(|(_, recorder)| recorder)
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
