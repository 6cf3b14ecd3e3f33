//! What the subcommands that read a history have in common.

use std::path::PathBuf;

use anyhow::Result;
use indicatif::ProgressBar;
use wiretap_history::{Batch, History, Kind, Kinds, Threads};
use wiretap_tools::census::event_kinds;
use wiretap_tools::printable::shell_word;

use crate::console;

#[derive(clap::Args)]
#[group(skip)]
pub struct Source {
    /// A history, or the folder that holds it
    #[arg(default_value = "_wiretap")]
    history: PathBuf,
}

impl Source {
    pub fn open(&self) -> Result<History> {
        Ok(History::open(&self.history)?)
    }
}

/// Whether events were recorded at all. If not, tells the user how to get them.
pub fn require_events(history: &History) -> bool {
    let header = history.header();
    let recorded = event_kinds(header.kinds) != Kinds::NONE;
    if !recorded {
        console::tell(format_args!(
            "{} holds only the schedule and inputs, not the events",
            history.path().display()
        ));
    }
    if !recorded && header.threads == Threads::Serial {
        console::tell(format_args!(
            "to get them, run: wiretap-tools replay {} --recorder BinaryHistoryLogger --out {}",
            shell_word(history.path()),
            shell_word(history.path().with_file_name("events")),
        ));
    }
    recorded
}

/// Gives `visit` every batch in order.
pub fn read_events(
    history: &History,
    progress: ProgressBar,
    mut visit: impl FnMut(Batch) -> Result<()>,
) -> Result<()> {
    let mut batches = history.events();
    while let Some(batch) = batches.next()? {
        visit(batch)?;
        if !progress.is_hidden() {
            progress.inc(batch.events.iter().filter(|event| event.kind() != Kind::Point).count() as u64);
        }
    }
    Ok(())
}

/// Tells the user if the history lacks the end of its run.
pub fn warn_if_cut(history: &History) {
    if history.ending().is_none() {
        console::tell(format_args!(
            "{} was cut before the run ended; it was read as far as it goes",
            history.path().display()
        ));
    }
}
