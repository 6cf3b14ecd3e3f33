//! Chooses the findings to steer a replay to, and tries them on every core.

use std::path::PathBuf;
use std::sync::Mutex;
use std::thread;

use anyhow::Result;
use rustc_hash::FxHashMap;
use wiretap_history::steering::Course;
use wiretap_history::{History, Note};
use wiretap_predict::jvm::Lowered;
use wiretap_predict::{Action, Cycle, Deadlock, Deadlocks, Race};

use super::errands::Errands;
use crate::console::{self, tell};

pub struct Confirmer<'a> {
    pub history: &'a History,
    pub run: &'a Lowered,
    /// `None` if the history may not be replayed.
    pub errands: Option<&'a Errands<'a>>,
}

/// A history in which a finding happens, or why the last attempt made none.
type Attempt = Result<PathBuf, String>;

impl Confirmer<'_> {
    pub fn races(&self, races: &mut [Race]) -> Result<()> {
        in_parallel(races.iter_mut(), "confirming races", |race| {
            race.confirmation = explained(self.first_to_arrive(self.run.courses_to_race(race)?)?, "race");
            Ok(())
        })
    }

    /// Tries up to `tries` undecided cycles and, if `all`, the predicted deadlocks. Says what that leaves open.
    pub fn deadlocks(&self, found: &mut Deadlocks, all: bool, tries: usize) -> Result<Vec<String>> {
        let has_happened = self.history.notes()?.iter().any(|note| matches!(note, Note::Deadlock { .. }));
        for deadlock in found.deadlocks.iter_mut().filter(|_| has_happened) {
            if deadlock.waiters.iter().all(|waiter| waiter.blocked.step.action == Action::Block) {
                deadlock.confirmation = Some(self.history.path().into());
            }
        }
        let predicted = found.deadlocks.iter_mut().filter(|deadlock| all && deadlock.confirmation.is_none());
        in_parallel(predicted, "confirming deadlocks", |deadlock| {
            deadlock.confirmation = explained(self.deadlock(deadlock)?, "deadlock");
            Ok(())
        })?;

        let mut cycles = varied_first(&mut found.undecided);
        let untried =
            cycles.split_off(cycles.len().min(if self.errands.is_some() { tries } else { 0 })).len();
        in_parallel(cycles.into_iter(), "trying lock cycles", |cycle| {
            for instance in &mut cycle.instances {
                instance.confirmation = self.deadlock(instance)?.ok();
                if instance.confirmation.is_some() {
                    break;
                }
            }
            Ok(())
        })?;
        let is_explained =
            found.deadlocks.iter().any(|it| it.confirmation.as_deref() == Some(self.history.path()));
        let remarks = [
            (untried > 0, format!("lock cycles that were not tried: {untried}; --tries raises the limit")),
            (
                has_happened && !is_explained,
                "the run itself deadlocked, but not on locks alone; its replay shows how".into(),
            ),
        ];
        Ok(remarks.into_iter().filter_map(|(holds, remark)| holds.then_some(remark)).collect())
    }

    fn deadlock(&self, deadlock: &Deadlock) -> Result<Attempt> {
        self.first_to_arrive(self.run.courses_to_deadlock(deadlock)?)
    }

    fn first_to_arrive(&self, courses: Vec<Course>) -> Result<Attempt> {
        let mut attempt = Err("the history may not be replayed".into());
        for (course, errands) in courses.iter().zip(self.errands.iter().cycle()) {
            attempt = errands.steer(course)?;
            if attempt.is_ok() {
                break;
            }
        }
        Ok(attempt)
    }
}

fn explained(attempt: Attempt, finding: &str) -> Option<PathBuf> {
    attempt.inspect_err(|reason| tell(format_args!("a {finding} was not confirmed: {reason}"))).ok()
}

/// Puts a cycle of each set of sites before the second of any.
fn varied_first(cycles: &mut [Cycle]) -> Vec<&mut Cycle> {
    let (mut cycles, mut seen) = (Vec::from_iter(cycles), FxHashMap::<_, u32>::default());
    cycles.sort_by_cached_key(|cycle| {
        let waiters = cycle.instances.iter().take(1).flat_map(|instance| &instance.waiters);
        let mut sites: Vec<_> =
            waiters.map(|it| (it.holds.step.location, it.blocked.step.location)).collect();
        sites.sort_unstable();
        *seen.entry(sites).and_modify(|count| *count += 1).or_default()
    });
    cycles
}

fn in_parallel<T: Send>(
    items: impl Iterator<Item = T>,
    activity: &'static str,
    work: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    let items = Vec::from_iter(items);
    let workers = thread::available_parallelism().map_or(1, usize::from).min(items.len());
    let (progress, items) = (console::batch_progress(items.len(), activity), Mutex::new(items.into_iter()));
    let next = || items.lock().ok()?.next();
    let worker = || std::iter::from_fn(next).try_for_each(|item| work(item).inspect(|()| progress.inc(1)));
    let outcome = thread::scope(|scope| {
        let workers: Vec<_> = (0..workers).map(|_| scope.spawn(worker)).collect();
        workers
            .into_iter()
            .try_for_each(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    progress.finish_and_clear();
    outcome
}
