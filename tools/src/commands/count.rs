use std::fmt;

use anyhow::Result;
use serde::Serialize;
use wiretap_history::original::Reader;
use wiretap_history::{AnyHistory, History};
use wiretap_tools::census::Census;
use wiretap_tools::original::Counter;

use super::Status;
use crate::console;
use crate::expansion::{Expander, Request};
use crate::source::{self, AnySource};

/// Count a history's events by kind
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools count _wiretap --json")]
pub struct Arguments {
    #[command(flatten)]
    source: AnySource,
    /// Print a JSON object, with the total as `events`
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    expander: Expander,
}

#[derive(Serialize)]
struct Counts<K> {
    events: u64,
    kinds: K,
    cut: bool,
}

impl<K: fmt::Display> fmt::Display for Counts<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kinds.fmt(f)
    }
}

pub fn run(arguments: Arguments) -> Result<Status> {
    match arguments.source.open()? {
        AnyHistory::Own(history) => count_own(&history, arguments.expander, arguments.json),
        AnyHistory::Original(reader) => count_original(reader, arguments.json),
    }
}

fn count_own(history: &History, expander: Expander, json: bool) -> Result<Status> {
    let events = expander.events(history, &Request::as_recorded())?;
    let mut kinds = Census::new(events.header().kinds);
    source::read_events(&events, console::progress(events.event_count()), |batch| {
        kinds.add(batch.events);
        Ok(())
    })?;
    console::report(&Counts { events: kinds.total(), kinds, cut: history.ending().is_none() }, json)?;
    source::warn_if_cut(history);
    Ok(Status::Clean)
}

fn count_original(reader: Reader, json: bool) -> Result<Status> {
    let mut kinds = Counter::default();
    let extent = source::read_original(reader, false, |_, event| {
        kinds.add(&event.operation);
        Ok(())
    })?;
    console::report(&Counts { events: extent.events, kinds, cut: extent.is_cut() }, json)?;
    extent.warn_if_cut();
    Ok(Status::Clean)
}
