//! Predicts from Wiretap's own histories.

use anyhow::{Result, bail};
use wiretap_history::History;
use wiretap_predict::report::Report;

use super::Job;
use crate::expansion::{Expander, NotRecorded};

/// The flags that only Wiretap's own histories use.
#[derive(clap::Args)]
#[group(skip)]
pub struct Flags {
    #[command(flatten)]
    _expander: Expander,
}

pub fn report(history: &History, _job: Job, _flags: &Flags) -> Result<Report> {
    bail!(NotRecorded(format!(
        "{} lacks the synchronisation that prediction needs",
        history.path().display()
    )))
}
