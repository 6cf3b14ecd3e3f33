//! What a default recording costs afterwards: the time to replay it, and the room that a longer run would take.

use std::fs;
use std::time::Duration;

use anyhow::{Result, ensure};
use wiretap_tests::{HISTORY, Outcome, Sandbox, Size};

use crate::measure::Bench;
use crate::subject::Subject;

/// What a run adds to the history and to the processor time of the same program's tiny run. The difference
/// leaves out what every history holds, however short. It includes the bytes that the program read.
pub struct Growth {
    pub bytes: f64,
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
        record_without_classes(bench, &Subject::named(&subject.name(), Size::Tiny)?)?;
    let (bytes, time) = record_without_classes(bench, subject)?;
    Ok(time
        .checked_sub(base_time)
        .map(|cpu_time| Growth { bytes: bytes as f64 - base_bytes as f64, cpu_time }))
}

fn record_without_classes(bench: &Bench, subject: &Subject) -> Result<(u64, Duration)> {
    let flag = bench.product.agent_flag("classes=omit");
    let (sandbox, run) = bench.run(subject, &subject.program(bench.jdk)?, Some(&flag))?;
    Ok((fs::metadata(sandbox.path(HISTORY))?.len(), run.cpu_time))
}
