//! `explore`: runs a command under one schedule after another, and shrinks the first that fails.

mod aims;
mod outcome;
mod report;
mod runner;

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use wiretap_explore::{Known, Remark, Search, shrink};
use wiretap_findings::Sources;
use wiretap_history::Threads;

use self::outcome::{Failure, Jvm, Outcome};
use self::report::Finding;
pub use self::report::{Report, Verdict};
use self::runner::End;
pub use self::runner::Runner;
use crate::{console, source};

/// The runs from which bugs are predicted. That takes several replays, and most searches end sooner.
const PREDICTING_RUNS: [u32; 2] = [40, 250];
/// It may take half as long as the search so far, or this long.
const LEAST_TIME_TO_PREDICT: Duration = Duration::from_secs(10);

pub struct Exploration {
    pub runner: Runner,
    pub search: Search,
    pub runs: u32,
    pub jobs: u16,
    pub shrink_runs: u32,
}

/// A run that ends the search, with its number.
type Stop = (u32, Outcome);

/// Reads the history that `--from` names.
pub fn known_failure(path: &Path) -> Result<Known> {
    let jvm = Jvm::open(&source::locate(path)?)?;
    let header = jvm.history.header();
    ensure!(
        header.threads == Threads::Serial,
        "{} was recorded with threads=parallel, so it has no schedule",
        jvm.history.path().display()
    );
    let stack = |remark: &Remark| match remark {
        Remark::Preempted(switch) => switch.stack.clone(),
        _ => Vec::new(),
    };
    let preempted_in = jvm.remarks.iter().flat_map(stack).collect();
    Ok(Known { seed: header.seed, points: header.points, segments: jvm.segments()?, preempted_in })
}

impl Exploration {
    pub fn run(mut self, seed: u64, out: &Path, sources: &Sources) -> Result<Report> {
        let began = Instant::now();
        let stop = self.find_stop()?;
        let runs = stop.as_ref().map_or(self.runs, |&(run, _)| run);
        let mut report = Report::new(seed, runs, began.elapsed(), self.search.aims());
        let Some((_, outcome)) = stop else { return Ok(report) };
        (report.verdict, report.finding) = match (outcome.failure.clone(), outcome.end) {
            (Some(failure), _) => {
                let (least, recurs) = self.shrink(outcome, &failure)?;
                let mut finding = Finding::keep(&least, out)?;
                finding.explain(&least, recurs, &self.runner, sources)?;
                (Verdict::Failed, Some(finding))
            }
            (None, End::TimedOut(limit)) => {
                report.time_limit = Some(limit.as_secs_f64());
                (Verdict::TimedOut, Some(Finding::keep(&outcome, out)?))
            }
            (None, _) => (Verdict::Interrupted, None),
        };
        Ok(report)
    }

    fn find_stop(&mut self) -> Result<Option<Stop>> {
        let progress = console::batch_progress(self.runs as usize, "runs");
        let (began, surveying) = (Instant::now(), self.search.surveying_run());
        let predicting = PREDICTING_RUNS.into_iter().filter(|run| 2 * run <= self.runs);
        let mut next = 1;
        // The later runs depend on these, which therefore run alone.
        for run in (1..=surveying.min(self.runs)).chain(predicting.collect::<Vec<_>>()) {
            if let Some(stop) = self.first_stop_among(next..=run - 1, &progress)? {
                return Ok(Some(stop));
            }
            let outcome = self.runner.run(self.search.trial(run))?;
            progress.inc(1);
            next = run + 1;
            if run <= surveying {
                self.runner.expect(outcome.time);
            }
            if self.ends_search(&outcome)? {
                return Ok(Some((run, outcome)));
            }
            outcome.surveys.iter().for_each(|survey| self.search.learn(survey));
            if let Some(jvm) = outcome.jvm.as_ref().filter(|_| run > surveying) {
                let limit = LEAST_TIME_TO_PREDICT.max(began.elapsed() / 2);
                aims::predict(&self.runner, &jvm.history, limit)?
                    .into_iter()
                    .for_each(|aim| self.search.aim_at(aim));
            }
        }
        self.first_stop_among(next..=self.runs, &progress)
    }

    /// Jobs finish the runs before one that has failed, so that the answer does not depend on their speed.
    fn first_stop_among(&self, runs: RangeInclusive<u32>, progress: &ProgressBar) -> Result<Option<Stop>> {
        let [next, last] = [*runs.start(), *runs.end()].map(|run| AtomicU64::new(run.into()));
        let job = || loop {
            let run = next.fetch_add(1, Ordering::Relaxed);
            if run > last.load(Ordering::Relaxed) {
                return None;
            }
            let outcome = self.runner.run(self.search.trial(run as u32));
            let stop = outcome.and_then(|outcome| Ok(self.ends_search(&outcome)?.then_some(outcome)));
            progress.inc(1);
            if let Some(stop) = stop.transpose() {
                last.fetch_min(run, Ordering::Relaxed);
                return Some((run as u32, stop));
            }
        };
        let first = thread::scope(|scope| {
            let jobs: Vec<_> = (0..self.jobs).map(|_| scope.spawn(job)).collect();
            jobs.into_iter()
                .filter_map(|job| job.join().expect("a job does not panic"))
                .min_by_key(|&(run, _)| run)
        });
        first.map(|(run, outcome)| Ok((run, outcome?))).transpose()
    }

    fn ends_search(&self, outcome: &Outcome) -> Result<bool> {
        match &outcome.failure {
            Some(failure) => Ok(!self.is_due_to_the_clock(outcome, failure)?),
            None => Ok(!matches!(outcome.end, End::Exited(_))),
        }
    }

    /// A sleep that ends early makes the clock leap, which may carry it past a deadline of the program's. Such a
    /// time-out is our own doing, and does not recur if the clock hides the leap.
    fn is_due_to_the_clock(&self, outcome: &Outcome, failure: &Failure) -> Result<bool> {
        if !outcome.jvm.as_ref().is_some_and(Jvm::woke_early) {
            return Ok(false);
        }
        let mut trial = outcome.trial.clone();
        trial.guide.hides_early_ends = true;
        Ok(!self.runner.run(trial)?.fails_like(failure))
    }

    /// The run with the fewest preemptions that fails alike, and whether the failure has recurred at all.
    fn shrink(&self, found: Outcome, failure: &Failure) -> Result<(Outcome, bool)> {
        let Some(segments) = found.jvm.as_ref().map(Jvm::segments).transpose()? else {
            return Ok((found, false));
        };
        let progress =
            console::batch_progress(self.shrink_runs as usize, "runs to shrink the failure, at most");
        let (mut least, mut runs, mut error) = (None::<Outcome>, 0..=self.shrink_runs, None);
        let switches = |outcome: &Outcome| outcome.jvm.as_ref().map_or(0, |jvm| jvm.remarks.len());
        let mut fails = |segments: &[_]| {
            runs.next().filter(|_| !self.runner.is_interrupted())?;
            let outcome = self.runner.run(found.trial.following(segments.to_vec()));
            let outcome = outcome.map_err(|failed| error = Some(failed)).ok()?;
            progress.inc(1);
            let fails = matches!(outcome.end, End::Exited(_)).then(|| outcome.fails_like(failure))?;
            if fails && least.as_ref().is_none_or(|least| switches(&outcome) <= switches(least)) {
                least = Some(outcome);
            }
            Some(fails)
        };
        if fails(&segments) == Some(true) {
            shrink(segments, fails);
        }
        progress.finish_and_clear();
        error.into_iter().for_each(|error| console::tell(format_args!("cannot shrink further: {error:#}")));
        Ok(least.map_or((found, false), |least| (least, true)))
    }
}
