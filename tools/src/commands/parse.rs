use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;

use anyhow::Result;
use indicatif::ProgressBar;
use wiretap_tools::listing::{Listing, Style};

use super::Status;
use crate::console;
use crate::source::{self, Source};

/// Print a history's events, one a line
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wiretap-tools parse _wiretap | grep Account.balance | head")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Print a JSON object on each line
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let history = arguments.source.open()?;
    if !source::require_events(&history) {
        return Ok(Status::Undecided);
    }
    let names = history.names()?;
    let style = if arguments.json { Style::Json } else { Style::Text };
    let mut listing = Listing::new(&names, history.header().threads, style);
    let progress =
        if prints_to_file() { console::progress(history.event_count()) } else { ProgressBar::hidden() };
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    source::read_events(&history, progress, |batch| listing.write(batch, &mut out))?;
    out.flush()?;
    source::warn_if_cut(&history);
    Ok(Status::Clean)
}

/// Lines that go anywhere else may reach the terminal, where a progress bar would garble them.
fn prints_to_file() -> bool {
    let stdout = io::stdout().as_fd().try_clone_to_owned().map(File::from);
    stdout.and_then(|file| file.metadata()).is_ok_and(|metadata| metadata.is_file())
}
