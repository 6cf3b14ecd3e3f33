use std::fmt;

use anyhow::Result;
use serde::Serialize;
use wiretap_history::AnyHistory;

use super::Status;
use crate::console;
use crate::expansion::{Expander, Request};
use crate::source::{self, AnySource};

/// Print how many events a history holds
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools size _wiretap")]
pub struct Arguments {
    #[command(flatten)]
    source: AnySource,
    /// Print a JSON object, with the number as `events`
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    expander: Expander,
}

#[derive(Serialize)]
struct Size {
    events: u64,
    cut: bool,
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.events)
    }
}

pub fn run(arguments: Arguments) -> Result<Status> {
    match arguments.source.open()? {
        AnyHistory::Own(history) => {
            let events = arguments.expander.events(&history, &Request::as_recorded())?.event_count();
            let size = Size { events, cut: history.ending().is_none() };
            console::report(&size, arguments.json)?;
            source::warn_if_cut(&history);
        }
        AnyHistory::Original(reader) => {
            let extent = source::read_original(reader, false, |_, _| Ok(()))?;
            console::report(&Size { events: extent.events, cut: extent.is_cut() }, arguments.json)?;
            extent.warn_if_cut();
        }
    }
    Ok(Status::Clean)
}
