//! Recordings that end badly or from outside, and replays that cannot go on. The programs are in
//! `programs/endings`.

mod cuts;
mod deadlocks;
mod divergence;
mod expansions;
mod programs;
mod waits;

use std::process::ExitCode;

use anyhow::Result;
use wiretap_tests::{Jdk, suite};

fn main() -> Result<ExitCode> {
    let mut trials = divergence::trials();
    trials.extend(expansions::trials());
    for jdk in Jdk::all() {
        trials.extend([cuts::trials, deadlocks::trials, waits::trials].iter().flat_map(|trials| trials(jdk)));
    }
    suite::run(trials)
}
