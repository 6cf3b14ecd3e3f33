//! Commands get the events that a recording lacks by replay, however the run ended.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use rustix::process::Signal;
use wiretap_tests::suite::sandboxed;
use wiretap_tests::{Jdk, Outcome, Run, Sandbox, await_that, files_under};

use crate::programs::{program, record_and_recompile, record_until};

const REPLAYING: &str = "replaying";

pub fn trials() -> Vec<Trial> {
    let jdk = Jdk::primary();
    vec![
        sandboxed("expansion::is_made_once_and_removed_by_a_rerun", jdk, is_made_once_and_removed_by_a_rerun),
        sandboxed("expansion::of_a_killed_deadlock", jdk, |sandbox| of_a_deadlock(sandbox, Signal::KILL)),
        sandboxed("expansion::of_a_terminated_deadlock", jdk, |sandbox| of_a_deadlock(sandbox, Signal::TERM)),
        sandboxed("expansion::that_was_interrupted_is_made_again", jdk, that_was_interrupted_is_made_again),
        sandboxed("expansion::that_diverged_is_not_kept", jdk, that_diverged_is_not_kept),
    ]
}

/// The expansions and drafts in the output folder.
fn derived(sandbox: &Sandbox) -> Result<Vec<PathBuf>> {
    let is_derived =
        |file: &PathBuf| ["/events-", "/.draft-"].iter().any(|it| file.to_string_lossy().contains(it));
    Ok(files_under(&sandbox.path("_wiretap"))?.into_iter().filter(is_derived).collect())
}

fn is_made_once_and_removed_by_a_rerun(sandbox: &Sandbox) -> Result<()> {
    let record = || sandbox.run(sandbox.traced("", &program("Ending", &["halt"])?))?.with_status(42);
    record()?;
    let rivals = [sandbox.tools(&["size"]).start()?, sandbox.tools(&["size"]).start()?];
    let sizes: Vec<Outcome> =
        rivals.into_iter().map(|it| it.finish()?.with_status(0)).collect::<Result<_>>()?;
    ensure!(sizes.iter().filter(|size| size.stderr.contains(REPLAYING)).count() == 1, "{}", sizes[0]);
    ensure!(sizes[0].stdout == sizes[1].stdout && sizes[0].stdout.trim().parse::<u64>()? > 0);

    let listing = sandbox.run_without_effects(sandbox.tools(&["parse"]))?.with_status(0)?;
    ensure!(listing.stdout.lines().count().to_string() == sizes[0].stdout.trim(), "{listing}");
    let kept = derived(sandbox)?;
    ensure!(kept.len() == 1 && kept[0].metadata()?.permissions().mode() & 0o077 == 0, "{kept:?}");

    fs::write(sandbox.path("_wiretap/events-mine.hist"), "")?;
    record()?;
    ensure!(derived(sandbox)? == [sandbox.path("_wiretap/events-mine.hist")]);
    Ok(())
}

fn of_a_deadlock(sandbox: &Sandbox, signal: Signal) -> Result<()> {
    record_until(signal, sandbox, &program("Deadlocks", &["monitors"])?)?;
    let first = sandbox.tools(&["parse"]).succeed()?;
    ensure!(first.stdout.contains(" request #") && first.stderr.contains(REPLAYING), "{first}");
    let second = sandbox.run_without_effects(sandbox.tools(&["parse"]))?;
    ensure!(second.stdout == first.stdout, "{second}");
    Ok(())
}

fn that_was_interrupted_is_made_again(sandbox: &Sandbox) -> Result<()> {
    sandbox.run(sandbox.traced("", &program("Ending", &["halt"])?))?.with_status(42)?;
    let size = sandbox.tools(&["size"]).start()?;
    await_that("a replay begins", || Ok(!derived(sandbox).unwrap_or_default().is_empty()))?;
    size.kill()?;

    let again = sandbox.tools(&["parse"]).succeed()?;
    ensure!(again.stdout.lines().last().is_some_and(|line| line.contains("Runtime.halt")), "{again}");
    Ok(())
}

fn that_diverged_is_not_kept(sandbox: &Sandbox) -> Result<()> {
    record_and_recompile(sandbox)?;
    let count = sandbox.run(sandbox.tools(&["count"]))?.with_status(3)?;
    ensure!(count.stdout.is_empty() && derived(sandbox)?.is_empty(), "{count}");
    count.require_mention_of(&["diverged"])
}
