//! Waits for another process to get somewhere.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::{Size, settings};

const POLL: Duration = Duration::from_millis(2);

/// Asks until `holds` says yes or fails, or the process counts as hung.
pub fn await_that(what: &str, mut holds: impl FnMut() -> Result<bool>) -> Result<()> {
    let deadline = Instant::now() + settings::time_limit(Size::Tiny);
    while !holds()? {
        ensure!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(POLL);
    }
    Ok(())
}
