//! Predicts from Wiretap's own histories.

mod confirming;
mod errands;

use anyhow::Result;
use wiretap_history::{History, Note};
use wiretap_predict::jvm::{self, Described, Lowered};
use wiretap_predict::report::{Prediction, Report};
use wiretap_tools::launch::ends_at_a_bug;

use self::confirming::Confirmer;
use self::errands::Errands;
use super::Job;
use crate::console::{self, tell};
use crate::expansion::{Expander, Request};
use crate::source;

/// How many undecided lock cycles are tried by default.
pub const TRIES: usize = 64;

/// The flags that only Wiretap's own histories use.
#[derive(clap::Args)]
#[group(skip)]
pub struct Flags {
    /// Steer a replay to each finding, and keep a history of those that happen
    #[arg(long)]
    pub confirm: bool,
    /// How many of the lock cycles that prediction cannot decide to try in that way
    #[arg(long, value_name = "N", default_value_t = TRIES)]
    pub tries: usize,
    #[command(flatten)]
    pub expander: Expander,
}

pub fn report(history: &History, job: Job, flags: &Flags) -> Result<Report> {
    let request = Request::of(jvm::KINDS);
    let request = jvm::OPTIONS.into_iter().fold(request, |request, (key, value)| request.with(key, value));
    let events = flags.expander.events(history, &request)?;
    let folder = source::folder_of(history);

    let progress = console::progress(2 * events.event_count());
    let run = Lowered::new(&events, folder, &|count| progress.inc(count as u64))?;
    progress.finish_and_clear();
    let mut prediction = job.predict(&run)?;
    let mut incomplete = gaps(history, &events, &mut prediction)?;

    let errands = match flags.expander.permit(history, "the stacks") {
        Ok(()) => Some(Errands::new(history, folder)),
        Err(refusal) if flags.confirm => return Err(refusal),
        Err(refusal) => {
            tell(refusal);
            None
        }
    };
    let confirmer = Confirmer { history, run: &run, errands: errands.as_ref() };
    if let Some(deadlocks) = &mut prediction.deadlocks {
        incomplete.extend(confirmer.deadlocks(deadlocks, flags.confirm, flags.tries)?);
    }
    let stacks = |traps: &[_]| errands.as_ref().map_or(Ok(vec![None; traps.len()]), |it| it.stacks(traps));
    let described = Described::new(&run, &stacks)?;
    described.learn(prediction.sightings(job.shows_undecided))?;
    if let Some(races) = &mut prediction.races {
        described.sift(races)?;
        if flags.confirm {
            confirmer.races(&mut races.races)?;
        }
    }
    let mut report = Report::new(&described, &prediction, job.shows_undecided)?;
    report.incomplete.extend(incomplete);
    Ok(report)
}

/// Says what the events lack. Code that synchronises unseen makes any witness doubtful, so they are all dropped.
fn gaps(history: &History, events: &History, prediction: &mut Prediction) -> Result<Vec<String>> {
    let is_cut = history.ending().is_none() && !ends_at_a_bug(&history.notes()?);
    let mut gaps =
        Vec::from_iter(is_cut.then(|| "the history was cut; it was read as far as it goes".into()));

    let mut unseen = events.notes()?.into_iter().filter_map(|note| match note {
        Note::Skipped { what, reason } if hides_accesses(&what, &reason) => Some((what, reason)),
        _ => None,
    });
    if let Some((what, reason)) = unseen.next() {
        let count = 1 + unseen.count();
        gaps.push(format!(
            "findings are unconfirmed, since methods or classes were not traced ({count}), such as {what}: {reason}"
        ));
        prediction.races.iter_mut().flat_map(|found| &mut found.races).for_each(|race| race.witness = None);
        let deadlocks = prediction.deadlocks.iter_mut().flat_map(|found| &mut found.deadlocks);
        deadlocks.for_each(|deadlock| deadlock.witness = None);
    }
    Ok(gaps)
}

/// Whether a line of `skipped.txt` may stand for accesses to shared places. A huge initialiser only fills tables.
fn hides_accesses(what: &str, reason: &str) -> bool {
    let is_class = !what.contains(':');
    is_class
        || reason.contains("lack everything")
        || reason.contains("its monitor")
        || reason.contains("reads and writes") && !what.contains(".<clinit>:")
}
