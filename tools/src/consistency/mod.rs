//! Proves that a history's events could have happened as it says.
//!
//! Most events say nothing about memory, monitors or threads, and a branch on each one's kind would be
//! mispredicted often. So events are taken a stretch at a time: one loop without branches digests them
//! and picks those that matter, and only the picked ones are followed.

mod digest;
mod halt;
mod heads;
mod heap;
mod memory;
mod monitors;
mod places;
mod report;
mod skim;
mod threads;
mod violation;

use wiretap_history::{Batch, Ending, Event, Kind, Kinds, Names, Note, Position, ThreadId, Threads};

use crate::census::event_kinds;
use crate::subject::{Location, UnknownSubject};
use crate::summary::mode_name;
use digest::Digest;
use memory::Memory;
use monitors::Monitors;
use skim::{STRETCH, Skim};
use threads::Lifetimes;

pub use halt::Halt;
pub use memory::{Reads, UntracedWrites};
pub use report::{Claim, Report, Verdict};
pub use violation::{Fault, Violation};

/// How many violations a report describes.
const VIOLATIONS_KEPT: usize = 20;

/// Checks a history's events, given in order from its start.
pub struct Checker<'a> {
    names: &'a Names,
    threads: Threads,
    recorded: Kinds,
    /// The kinds that the claims being checked depend on.
    followed: Kinds,
    /// Where the current stretch starts.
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

    /// Checks the next batch.
    pub fn check(&mut self, batch: Batch) -> Result<(), Halt> {
        let mut skim = Skim::new(self.followed);
        for events in batch.events.chunks(STRETCH) {
            if !self.memory.make_room(events.len()) {
                return Err(Halt::OutOfRoom { events: self.events, violations: self.violations });
            }
            let stretch = Batch { events, ..batch };
            skim.read(stretch, &mut self.digest)?;
            let alive = self.follow(stretch, &skim)?;
            let elements = skim.elements().take_while(|&at| at < alive);
            self.memory.access_elements(elements.map(|at| &events[at]))?;
            for at in (alive..events.len()).filter(|&at| events[at].kind() != Kind::Point) {
                self.report(stretch, at, Fault::AfterEnd)?;
            }
            self.pass(events, skim.points());
        }
        Ok(())
    }

    /// Applies the events that can break a rule. Returns how much of the stretch is within its thread's life.
    #[inline(never)]
    fn follow(&mut self, stretch: Batch, skim: &Skim) -> Result<usize, UnknownSubject> {
        if self.lifetimes.has_ended(stretch.thread) {
            return Ok(0);
        }
        for at in skim.ordered() {
            let event = &stretch.events[at];
            if event.code() == Kind::ReadField as u8 || event.code() == Kind::WriteField as u8 {
                if let Some(expected) = self.memory.access_field(event)? {
                    self.report(stretch, at, self.memory.wrong_value(event, expected)?)?;
                }
                continue;
            }
            if let Err(fault) = self.synchronise(stretch.thread, event) {
                self.report(stretch, at, fault)?;
            }
            if event.kind() == Kind::End {
                return Ok(at + 1);
            }
        }
        Ok(stretch.events.len())
    }

    /// Moves past `events`, of which this many are `points`.
    fn pass(&mut self, events: &[Event], points: u64) {
        self.events += events.len() as u64 - points;
        // Only the last point and what follows it decide the ordinal.
        let last_point = events.iter().rposition(|event| event.kind() == Kind::Point);
        self.position.point += points.saturating_sub(1);
        self.position = advanced(self.position, &events[last_point.unwrap_or(0)..]);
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

    /// Blames the event at index `at` of the current stretch.
    #[cold]
    fn report(&mut self, stretch: Batch, at: usize, fault: Fault) -> Result<(), UnknownSubject> {
        self.violations += 1;
        if self.first_violations.len() < VIOLATIONS_KEPT {
            let event = &stretch.events[at];
            self.first_violations.push(Violation {
                position: self
                    .is_serial()
                    .then(|| advanced(self.position, &stretch.events[..at]).to_string()),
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
            verdict: Verdict::of(self.violations > 0, ending.is_none()),
            mode: mode_name(self.threads),
            cut: ending.is_none(),
            first_events_only: false,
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
