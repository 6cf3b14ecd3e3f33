//! A replay runs the program again and makes it do what it did. The cases are in `cases/replay`.
//!
//! Every case prints something different from run to run, and prints it through its `result` method, so that
//! the `witness` module can tell a replay from a copy of the recorded output. No replay may touch the working
//! directory. That is also where temporary files go, and where each subprocess of a case leaves a mark.

mod classes;
mod housekeeping;
mod recording;
mod surroundings;
mod witness;

use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use wiretap_tests::status::GAVE_UP;
use wiretap_tests::{Case, HISTORY, Jdk, Recorder, repository, settings, suite};

use crate::recording::Recording;

/// This many recordings that all print the same mean that the agent has taken the variety out of a program.
const MOST_RECORDINGS: usize = 8;

fn main() -> Result<ExitCode> {
    let mut trials = suite::case_trials("replay", check, suite::on_one_jdk)?;
    let jdk = Jdk::primary();
    trials.push(suite::trial(format!("omitted_classes_must_not_change::{jdk}"), jdk, 8, move || {
        omitted_classes_must_not_change(jdk)
    }));
    trials.extend(housekeeping::trials());
    suite::run(trials)
}

/// JVMs take most of the time, so each replay answers several questions at once.
fn check(case: &Case, jdk: &Jdk) -> Result<()> {
    let full = Recording::make(case, jdk, Recorder::History.options())?;
    let default = different_default_recording(case, jdk, &full)?;
    let recorded = full.sandbox.digest(HISTORY)?;
    repeat("expansion of a full history, among the files that the recording left", || {
        let replayed = full.require_expansion()?;
        ensure!(replayed == recorded, "the events have the digest {replayed}, but had {recorded}");
        Ok(())
    })?;

    default.classes.change()?;
    repeat("replay after the class files changed", || default.require_repetition())?;

    default.classes.delete()?;
    default.sandbox.remove_all_but_the_recording()?;
    repeat("replay after the class files and all others were deleted", || default.require_repetition())?;
    if jdk == Jdk::primary() {
        repeat("expansion of a default recording", || default.require_expansion().map(drop))?;
    }
    Ok(())
}

fn repeat(what: &'static str, replay: impl Fn() -> Result<()>) -> Result<()> {
    (0..settings::repeats()).try_for_each(|_| replay()).context(what)
}

fn different_default_recording<'a>(case: &'a Case, jdk: &'a Jdk, other: &Recording) -> Result<Recording<'a>> {
    for _ in 1..MOST_RECORDINGS {
        let next = Recording::make(case, jdk, Recorder::Default.options())?;
        if next.outcome.stdout != other.outcome.stdout {
            return Ok(next);
        }
    }
    bail!("{MOST_RECORDINGS} recordings all printed the same\n{}", other.outcome)
}

fn omitted_classes_must_not_change(jdk: &Jdk) -> Result<()> {
    let case = Case::load(&repository().join("tests/cases/replay/FileRead.java"))?;
    let recording = Recording::make(&case, jdk, "classes=omit")?;
    recording.require_repetition().context("replay with the same classes")?;
    recording.classes.change()?;
    let replayed = recording.replay(&[])?.with_status(GAVE_UP)?;
    ensure!(replayed.stdout.is_empty(), "the changed class ran\n{replayed}");
    replayed.require_mention_of(&["diverged"])
}
