//! What a default recording costs afterwards: the time to replay it, and the room that a longer run would take.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wiretap_tests::{Outcome, Run, Sandbox, Size};

use crate::measure::Bench;
use crate::subject::Subject;

/// What a run adds to the history and to the processor time of the same program's tiny run. The difference
/// leaves out what every history holds, however short.
pub struct Growth {
    /// All bytes, and those that hold no inputs.
    pub bytes: [f64; 2],
    pub cpu_time: Duration,
}

/// Replays the recording in `sandbox`, and requires the same results.
pub fn time(sandbox: &Sandbox, recorded: &Outcome) -> Result<Duration> {
    let replayed = sandbox.replay()?.with_status(recorded.status)?;
    ensure!(replayed.stdout == recorded.stdout, "expected {:?}\n{replayed}", recorded.stdout);
    Ok(replayed.wall_time)
}

/// There is no growth to measure if `subject` does no more work than at the tiny size.
pub fn growth(bench: &Bench, subject: &Subject) -> Result<Option<Growth>> {
    if subject.size() == Size::Tiny || subject.is_start_up() {
        return Ok(None);
    }
    let (base_bytes, base_time) =
        record_without_classes(bench, &Subject::select(&[subject.name()], Size::Tiny)?[0])?;
    let (bytes, time) = record_without_classes(bench, subject)?;
    Ok(time
        .checked_sub(base_time)
        .map(|cpu_time| Growth { bytes: [0, 1].map(|kind| bytes[kind] - base_bytes[kind]), cpu_time }))
}

fn record_without_classes(bench: &Bench, subject: &Subject) -> Result<([f64; 2], Duration)> {
    let program = subject.program(bench.jdk)?;
    let (sandbox, run) = bench.run(subject, |sandbox| Ok(sandbox.traced("classes=omit", &program)))?;
    let info = sandbox.tools(&["info", "--json"]).succeed()?;
    let size = |key| info.json_member(key)?.as_f64().context("a size is not a number");
    Ok(([size("bytes")?, size("bytes")? - size("input_bytes")? - size("kept_bytes")?], run.cpu_time))
}
