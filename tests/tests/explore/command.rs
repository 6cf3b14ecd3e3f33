//! The command's options, its output and its refusals.

use std::fs;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use wiretap_tests::{HISTORY, Program, Sandbox, repository};

use crate::{explore, report, trial};

pub fn trials() -> Vec<Trial> {
    vec![
        trial("a_failure_is_shown_by_line_and_checks_its_fix", a_failure_is_shown_by_line_and_checks_its_fix),
        trial("a_seed_repeats_a_search_with_any_number_of_jobs", a_seed_repeats_a_search),
        trial("any_threads_exception_is_a_failure_unless_allowed", any_threads_exception_is_a_failure),
        trial("a_run_that_never_ends_is_undecided", a_run_that_never_ends_is_undecided),
        trial("what_cannot_be_explored_is_refused", what_cannot_be_explored_is_refused),
        trial("a_harmless_race_is_aimed_at", a_harmless_race_is_aimed_at).with_ignored_flag(true),
    ]
}

fn stock(sandbox: &Sandbox, way: &str) -> Result<Program> {
    Ok(Program::of_project(sandbox.jdk, "explored", "Stock", &[])?.with_arguments(&[way]))
}

fn a_failure_is_shown_by_line_and_checks_its_fix(sandbox: &Sandbox) -> Result<()> {
    let (racy, sources) = (stock(sandbox, "racy")?, repository().join("tests/projects/explored"));
    let found = sandbox
        .run(explore(sandbox, &["--source-path", &sources.to_string_lossy()], &racy))?
        .with_status(1)?;
    for text in
        ["the exit status was 7", "| 1 items", "1 preemption:", "(Stock.java:9)", "items++; // lost here"]
    {
        ensure!(found.stdout.contains(text), "no {text:?} in {found}");
    }
    sandbox.replay()?.with_status(7)?;

    let again = report(sandbox, &["--from", HISTORY, "--out", "again", "--shrink-runs", "0"], &racy, 1)?;
    ensure!(again["runs"] == 1, "{again:#}");
    report(sandbox, &["--from", HISTORY, "--runs", "4"], &stock(sandbox, "fixed")?, 0)?;
    ensure!(sandbox.path(HISTORY).is_file(), "a search that passed has removed the known failure");
    Ok(())
}

fn a_seed_repeats_a_search(sandbox: &Sandbox) -> Result<()> {
    let search = |jobs| report(sandbox, &["--jobs", jobs, "--shrink-runs", "0"], &stock(sandbox, "racy")?, 1);
    let (alone, together) = (search("1")?, search("3")?);
    for key in ["runs", "preemptions"] {
        ensure!(!alone[key].is_null() && alone[key] == together[key], "{alone:#}\n{together:#}");
    }
    Ok(())
}

fn any_threads_exception_is_a_failure(sandbox: &Sandbox) -> Result<()> {
    // A file of the user's is in the way of the history.
    fs::create_dir(sandbox.path("_wiretap"))?;
    fs::write(sandbox.path(HISTORY), "mine")?;
    let throwing = stock(sandbox, "throwing")?;
    let found = sandbox.run(explore(sandbox, &[], &throwing))?.with_status(1)?;
    for text in
        ["died of java.lang.IllegalStateException: \\u001b[2J", "no preemption", "replay _wiretap/jvm-"]
    {
        ensure!(found.stdout.contains(text), "no {text:?} in {found}");
    }
    ensure!(fs::read_to_string(sandbox.path(HISTORY))? == "mine");
    report(sandbox, &["--allow-uncaught", "--runs", "1"], &throwing, 0).map(drop)
}

fn a_run_that_never_ends_is_undecided(sandbox: &Sandbox) -> Result<()> {
    let report = report(sandbox, &["--timeout", "0.5"], &stock(sandbox, "spinning")?, 3)?;
    ensure!(report["verdict"] == "timed-out" && report["failure"].is_null(), "{report:#}");
    Ok(())
}

fn a_harmless_race_is_aimed_at(sandbox: &Sandbox) -> Result<()> {
    let report = report(sandbox, &["--runs", "80", "--jobs", "2"], &stock(sandbox, "harmless")?, 0)?;
    ensure!(report["aims"] == 1, "{report:#}");
    Ok(())
}

fn what_cannot_be_explored_is_refused(sandbox: &Sandbox) -> Result<()> {
    let missing = Program { main_class: "Missing".into(), ..stock(sandbox, "")? };
    let refusals = [
        (explore(sandbox, &[], &missing), "before any program ran"),
        (explore(sandbox, &["--from", "nowhere"], &missing), "nowhere"),
        (explore(sandbox, &["--jobs", "0"], &missing), "invalid value"),
        (sandbox.tools(&["explore", "--", "true"]), "no JVM was recorded"),
        (sandbox.tools(&["explore", "--", "no-such-program"]), "cannot start no-such-program"),
    ];
    refusals
        .into_iter()
        .try_for_each(|(command, why)| sandbox.run(command)?.with_status(2)?.require_mention_of(&[why]))
}
