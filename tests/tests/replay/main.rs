//! A replay runs the program again and makes it do what it did. The cases are in `cases/replay`.
//!
//! Every case prints something different from run to run, and prints it through its `result` method, so that
//! the `witness` module can tell a replay from a copy of the recorded output.

mod recording;
mod surroundings;
mod witness;

use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use wiretap_tests::{Case, HISTORY, Jdk, Recorder, settings, suite};

use crate::recording::Recording;

/// This many recordings that all print the same mean that the agent has taken the variety out of a program.
const MOST_RECORDINGS: usize = 8;
const EXPANSION: &str = "_wiretap-expanded";

fn main() -> Result<ExitCode> {
    suite::run_cases("replay", check)
}

fn check(case: &Case, jdk: &Jdk) -> Result<()> {
    let [first, second] = two_different_recordings(case, jdk)?;
    let default = Recording::make(case, jdk, Recorder::Default)?;
    for _ in 0..settings::repeats() {
        check_replay(case, &first).context("replay of a full history")?;
        check_replay(case, &default).context("replay of a default recording")?;
        if case.input.is_none() && case.may_diverge.is_none() {
            check_same_events(&second).context("expansion of a full history")?;
            expand(&default).context("expansion of a default recording")?;
        }
    }
    default.replace_main_class()?;
    default.require_divergence(&default.replay()?).context("replay after the class file changed")
}

fn two_different_recordings<'a>(case: &'a Case, jdk: &'a Jdk) -> Result<[Recording<'a>; 2]> {
    let first = Recording::make(case, jdk, Recorder::History)?;
    for _ in 1..MOST_RECORDINGS {
        let next = Recording::make(case, jdk, Recorder::History)?;
        if next.outcome.stdout != first.outcome.stdout {
            return Ok([first, next]);
        }
    }
    bail!("{MOST_RECORDINGS} recordings all printed the same\n{}", first.outcome)
}

/// Files and standard input are not recorded, so a replay that finds them changed has to stop.
fn check_replay(case: &Case, recording: &Recording) -> Result<()> {
    let replayed = recording.replay()?;
    if case.input.is_some() || (case.may_diverge.is_some() && replayed.status != case.status) {
        recording.require_divergence(&replayed)
    } else {
        recording.require_repetition(&replayed)
    }
}

fn check_same_events(recording: &Recording) -> Result<()> {
    let (recorded, replayed) = (recording.sandbox.digest(HISTORY)?, expand(recording)?);
    ensure!(replayed == recorded, "the events have the digest {replayed}, but had {recorded}");
    Ok(())
}

/// Replays under BinaryHistoryLogger, and returns the digest of the events.
fn expand(recording: &Recording) -> Result<serde_json::Value> {
    recording.require_repetition(&recording.rerun(recording.sandbox.expansion(EXPANSION))?)?;
    recording.sandbox.digest(EXPANSION)
}
