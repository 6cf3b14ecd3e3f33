use std::fmt;

use anyhow::Result;
use serde::Serialize;
use wiretap_tools::census::Census;

use super::Status;
use crate::console;
use crate::source::{self, Source};

/// Count a history's events by kind
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools count _wiretap --json")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Print a JSON object, with the total as `events`
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Counts {
    events: u64,
    kinds: Census,
    cut: bool,
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kinds.fmt(f)
    }
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let history = arguments.source.open()?;
    if !source::require_events(&history) {
        return Ok(Status::Undecided);
    }
    let mut kinds = Census::new(history.header().kinds);
    source::read_events(&history, console::progress(history.event_count()), |batch| {
        kinds.add(batch.events);
        Ok(())
    })?;
    console::report(
        &Counts { events: kinds.total(), kinds, cut: history.ending().is_none() },
        arguments.json,
    )?;
    source::warn_if_cut(&history);
    Ok(Status::Clean)
}
