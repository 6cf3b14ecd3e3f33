//! What `dataraces`, `deadlocks` and `bugs` share.

pub mod input;
pub mod proofs;
pub mod recorded;

use anyhow::Result;
use wiretap_predict::report::{Prediction, Report, Run};
use wiretap_predict::{Limits, Prover, TooLarge, Trace};

use crate::expansion::NotRecorded;

/// What to look for, and how.
#[derive(Clone, Copy)]
pub struct Job {
    pub races: bool,
    pub deadlocks: bool,
    pub prover: Prover,
    /// Whether lock cycles that stay undecided are reported, as unconfirmed.
    pub shows_undecided: bool,
    pub limits: Limits,
}

impl Job {
    pub fn predict(self, trace: &dyn Trace) -> Result<Prediction> {
        let races = self.races.then(|| wiretap_predict::races(trace, self.prover, self.limits));
        let races = races.transpose().map_err(undecided_if_too_large)?;
        let deadlocks = self.deadlocks.then(|| wiretap_predict::deadlocks(trace, self.limits));
        Ok(Prediction { races, deadlocks: deadlocks.transpose().map_err(undecided_if_too_large)? })
    }

    /// For a run that cannot be made to happen again.
    pub fn report(self, run: &dyn Run) -> Result<Report> {
        Report::new(run, &self.predict(run)?, self.shows_undecided)
    }
}

pub fn undecided_if_too_large(error: anyhow::Error) -> anyhow::Error {
    if error.is::<TooLarge>() { NotRecorded(format!("{error:#}")).into() } else { error }
}
