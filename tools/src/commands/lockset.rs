use std::io::Write;

use anyhow::Result;
use wiretap_history::AnyHistory;
use wiretap_history::original::Program;
use wiretap_tools::listing::{Listing, Locksets, Style};
use wiretap_tools::original::{Spelling, write_lockset};

use super::Status;
use crate::console;
use crate::expansion::{Expander, Request};
use crate::source::{self, AnySource, OriginalFlags};

/// Print the monitors that were held before each event, a line for each event
#[derive(clap::Args)]
#[command(disable_help_flag = true, after_help = "Example:\n  wiretap-tools lockset -h _wiretap | head")]
pub struct Arguments {
    #[command(flatten)]
    source: AnySource,
    /// Print a JSON object on each line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    expander: Expander,
    #[command(flatten)]
    flags: OriginalFlags,
}

pub fn run(Arguments { source, json, expander, flags }: Arguments) -> Result<Status> {
    let mut locksets = Locksets::new(if json { Style::Json } else { Style::Text }, flags.human_readable);
    match source.open()? {
        AnyHistory::Own(history) => {
            let events = expander.events(&history, &Request::as_recorded())?;
            let names = events.names()?;
            let mut listing = Listing::new(&names, history.header().threads, Style::Text);
            let (progress, mut out) =
                (console::listing_progress(events.event_count()), console::buffered_stdout());
            source::read_events(&events, progress, |batch| {
                locksets.write_own(batch, &mut listing, &mut out)
            })?;
            out.flush()?;
            source::warn_if_cut(&history);
        }
        AnyHistory::Original(reader) => {
            // An acquire has no name in it.
            let program = if flags.human_readable { flags.program(&reader)? } else { Program::default() };
            let (spelling, mut out) = (Spelling::new(&program), console::buffered_stdout());
            let extent = source::read_original(reader, flags.verbose, |index, event| {
                Ok(write_lockset(&mut locksets, &spelling, index, event, &mut out)?)
            })?;
            out.flush()?;
            extent.warn_if_cut();
        }
    }
    Ok(Status::Clean)
}
