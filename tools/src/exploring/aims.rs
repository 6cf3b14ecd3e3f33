//! Where a passing run's predicted races and lock cycles are.
//!
//! `bugs` runs as a process of its own, so that it is quiet, and can be given up on when it takes too long.

use std::env;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use wiretap_explore::Frame;
use wiretap_history::History;

use super::runner::Runner;

/// An aim need not be sound, so undecided cycles are wanted too, and none is worth confirming.
const BUGS: &str = "bugs --json --prover dirk --solve-time 500 --tries 0 --max-findings 50";

#[derive(Deserialize)]
struct Bugs {
    races: Vec<Bug>,
    deadlocks: Vec<Bug>,
}

#[derive(Deserialize)]
struct Bug {
    sides: Vec<Side>,
}

#[derive(Deserialize)]
struct Side {
    stack: Vec<Frame>,
}

impl Side {
    /// The point before a synchronized method's lock is in its caller, and most of the JDK has none.
    fn places(self) -> impl Iterator<Item = Frame> {
        let own = self.stack.iter().position(|frame| !frame.class.starts_with("java."));
        self.stack
            .into_iter()
            .enumerate()
            .filter(move |&(depth, _)| depth < 2 || Some(depth) == own)
            .map(|(_, frame)| frame)
    }
}

/// The places of each bug; none if predicting fails, or takes longer than `limit`.
pub fn predict(runner: &Runner, history: &History, limit: Duration) -> Result<Vec<Vec<Frame>>> {
    let mut bugs = Command::new(env::current_exe()?);
    bugs.args(BUGS.split(' ')).arg(history.path());
    let Ok(Bugs { races, deadlocks }) = serde_json::from_slice(&runner.ask(bugs, limit)?) else {
        return Ok(Vec::new());
    };
    let places = |bug: Bug| bug.sides.into_iter().flat_map(Side::places).collect();
    Ok(deadlocks.into_iter().chain(races).map(places).collect())
}
