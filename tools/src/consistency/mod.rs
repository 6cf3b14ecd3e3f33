//! Proves that a history's events could have happened as it says.
//!
//! Most events say nothing about memory, monitors or threads, and a branch on each one's kind would be
//! mispredicted often. So events are taken a stretch at a time: one loop without branches digests them and picks
//! those that matter, and a second follows the picked ones.

mod digest;
mod heads;
mod heap;
mod memory;
mod monitors;
mod places;
mod report;
mod threads;
mod violation;

use anyhow::Result;
use wiretap_history::{Batch, Ending, Event, Kind, Kinds, Names, Note, Position, ThreadId, Threads};

use crate::census::event_kinds;
use crate::subject::{Location, UnknownSubject};
use crate::summary::mode_name;
use digest::Digest;
use memory::Memory;
use monitors::Monitors;
use threads::Lifetimes;

pub use memory::{Reads, UntracedWrites};
pub use report::{Claim, Report, Verdict};
pub use violation::{Fault, Violation};

/// How many violations a report describes.
const VIOLATIONS_KEPT: usize = 20;
/// How many events are taken at a time: few enough to stay in the first-level cache between the two loops.
const STRETCH: usize = 256;

/// Checks a history's events, given in order from its start.
pub struct Checker<'a> {
    names: &'a Names,
    threads: Threads,
    recorded: Kinds,
    /// The kinds that the claims being checked depend on.
    followed: Kinds,
    position: Position,
    events: u64,
    digest: Digest,
    memory: Memory<'a>,
    monitors: Monitors,
    lifetimes: Lifetimes,
    violations: u64,
    first_violations: Vec<Violation>,
}

impl<'a> Checker<'a> {
    /// A checker for a history with these threads, kinds of event, classes and notes.
    pub fn new(threads: Threads, recorded: Kinds, names: &'a Names, notes: &[Note]) -> Checker<'a> {
        let checked = Claim::ALL.into_iter().filter(|claim| claim.is_decidable(threads, recorded));
        Checker {
            names,
            threads,
            recorded,
            followed: checked.map(Claim::evidence).fold(Kinds::NONE, Kinds::union),
            position: Position::default(),
            events: 0,
            digest: Digest::new(names),
            memory: Memory::new(names, notes),
            monitors: Monitors::new(threads),
            lifetimes: Lifetimes::new(threads),
            violations: 0,
            first_violations: Vec::new(),
        }
    }

    /// Checks the next batch. It fails only if the history is damaged.
    pub fn check(&mut self, batch: Batch) -> Result<()> {
        batch.events.chunks(STRETCH).try_for_each(|events| self.check_stretch(Batch { events, ..batch }))
    }

    fn check_stretch(&mut self, stretch: Batch) -> Result<()> {
        let start = self.position;
        let mut picked = [0; STRETCH];
        let count = self.skim(stretch, &mut picked)?;
        if self.lifetimes.has_ended(stretch.thread) {
            return self.report_after_end(start, stretch, 0);
        }
        for at in picked[..count].iter().copied().map(usize::from) {
            let event = &stretch.events[at];
            let outcome = match event.kind() {
                Kind::ReadField | Kind::WriteField => self.memory.access_field(event)?,
                Kind::ReadElement | Kind::WriteElement => self.memory.access_element(event).map(Ok)?,
                _ => self.synchronise(stretch.thread, event),
            };
            if let Err(fault) = outcome {
                self.report(start, stretch, at, fault)?;
            }
            if event.kind() == Kind::End {
                return self.report_after_end(start, stretch, at + 1);
            }
        }
        Ok(())
    }

    /// Digests and counts the events, and lists in `picked` where the followed ones are. Returns how many.
    fn skim(&mut self, stretch: Batch, picked: &mut [u8; STRETCH]) -> Result<usize, UnknownSubject> {
        self.digest.add(stretch)?;
        let (mut count, mut points) = (0, 0);
        for (at, event) in stretch.events.iter().enumerate() {
            picked[count % STRETCH] = at as u8;
            count += usize::from(self.followed.contains(event.kind()));
            points += u64::from(event.kind() == Kind::Point);
        }
        self.events += stretch.events.len() as u64 - points;
        // Only the last point and what follows it decide the ordinal.
        let last_point = stretch.events.iter().rposition(|event| event.kind() == Kind::Point);
        self.position.point += points.saturating_sub(1);
        self.position = advanced(self.position, &stretch.events[last_point.unwrap_or(0)..]);
        Ok(count)
    }

    #[inline(never)]
    fn synchronise(&mut self, thread: ThreadId, event: &Event) -> Result<(), Fault> {
        match event.kind() {
            Kind::Acquire => self.monitors.acquire(thread, event.object, event.value),
            Kind::Release => self.monitors.release(thread, event.object),
            Kind::Wait => self.monitors.wait(thread, event.object),
            Kind::Wake => self.monitors.wake(thread, event.object, event.value),
            Kind::Notify | Kind::NotifyAll => self.monitors.require_available(thread, event.object),
            Kind::Fork => self.lifetimes.fork(event.value),
            Kind::Join => self.lifetimes.join(event.value),
            Kind::Begin => {
                self.lifetimes.begin(thread);
                Ok(())
            }
            Kind::End => {
                self.lifetimes.end(thread);
                self.monitors.end(thread)
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn report_after_end(&mut self, start: Position, stretch: Batch, from: usize) -> Result<()> {
        (from..stretch.events.len())
            .filter(|&at| stretch.events[at].kind() != Kind::Point)
            .try_for_each(|at| self.report(start, stretch, at, Fault::AfterEnd))
    }

    /// Blames the event at index `at` of the stretch that began at `start`.
    #[cold]
    fn report(&mut self, start: Position, stretch: Batch, at: usize, fault: Fault) -> Result<()> {
        self.violations += 1;
        if self.first_violations.len() < VIOLATIONS_KEPT {
            let event = &stretch.events[at];
            self.first_violations.push(Violation {
                position: self.is_serial().then(|| advanced(start, &stretch.events[..at]).to_string()),
                thread: stretch.thread,
                kind: event.kind().name(),
                object: event.object,
                location: Location::of(event, self.names)?,
                fault,
            });
        }
        Ok(())
    }

    fn is_serial(&self) -> bool {
        self.threads == Threads::Serial
    }

    /// The findings, once all batches are checked. `ending` is `None` if the history was cut.
    pub fn finish(self, ending: Option<Ending>) -> Report {
        let has_events = event_kinds(self.recorded) != Kinds::NONE;
        let is_ordered = has_events && self.is_serial();
        let (checked, unchecked): (Vec<_>, _) =
            Claim::ALL.into_iter().partition(|claim| claim.is_decidable(self.threads, self.recorded));
        Report {
            verdict: match ending {
                _ if self.violations > 0 => Verdict::Violated,
                Some(_) => Verdict::Sound,
                None => Verdict::Cut,
            },
            mode: mode_name(self.threads),
            cut: ending.is_none(),
            events: has_events.then_some(self.events),
            end: is_ordered.then(|| self.position.to_string()),
            digest: is_ordered.then(|| format!("{:016x}", self.digest.value())),
            reads: checked.contains(&Claim::ReadsSeeLastWrite).then(|| self.memory.reads()),
            checked,
            unchecked,
            violations: self.violations,
            first_violations: self.first_violations,
        }
    }
}

fn advanced(mut position: Position, events: &[Event]) -> Position {
    events.iter().for_each(|event| position.advance(event));
    position
}
