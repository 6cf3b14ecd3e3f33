//! The orders that thread order, forks, joins, reads and locks make up.

use rustc_hash::FxHashMap;

use super::Order;
use super::clock::{Clock, Stamp};
use crate::survey::Survey;
use crate::walk::{Event, Point, Points};
use crate::{Action, Step, Thread};

/// What orders steps, apart from threads, forks, joins and quiet reads.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Edges {
    /// Nothing more.
    None,
    /// A read follows the write that it saw. Every witness keeps this order.
    Reads,
    /// An acquire follows the releases that it had to wait for: happens-before.
    Locks,
    /// Schedulable happens-before.
    Both,
}

impl Edges {
    fn has_reads(self) -> bool {
        matches!(self, Edges::Reads | Edges::Both)
    }

    fn has_locks(self) -> bool {
        matches!(self, Edges::Locks | Edges::Both)
    }
}

/// Each thread's clock.
pub(crate) struct Clocks<'a> {
    survey: &'a Survey,
    edges: Edges,
    threads: Vec<Clock>,
    /// The last write of each variable that will be read again.
    writes: Vec<Option<Stamp>>,
    /// The last exclusive release of each lock that will be used again.
    releases: Vec<Option<Stamp>>,
    /// Each thread's last shared release since then.
    shared_releases: FxHashMap<u32, FxHashMap<Thread, Stamp>>,
    /// The points that told some thread something new. Only these occur in clocks.
    pub sources: Points,
}

impl<'a> Clocks<'a> {
    pub fn new(survey: &'a Survey, edges: Edges) -> Clocks<'a> {
        Clocks {
            survey,
            edges,
            threads: vec![Clock::zero(survey.threads); survey.threads],
            writes: vec![None; survey.variables.len()],
            releases: vec![None; if edges.has_locks() { survey.locks.len() } else { 0 }],
            shared_releases: FxHashMap::default(),
            sources: Points::default(),
        }
    }

    /// The write that a read of `variable` would see now.
    pub fn last_write(&self, variable: u32) -> Option<&Stamp> {
        self.writes[variable as usize].as_ref()
    }

    /// Those of all the variables that will be read again.
    pub fn last_writes(&self) -> impl Iterator<Item = &Stamp> {
        self.writes.iter().flatten()
    }

    /// The end of a thread that is being joined.
    pub fn end_of(&self, thread: Thread) -> Stamp {
        self.clock(thread).stamp(Point { thread, count: self.survey.lengths[thread as usize] })
    }

    #[inline]
    fn access(&mut self, event: Event) {
        let Step { thread, action, operand, .. } = event.step;
        let variable = &self.survey.variables[operand as usize];
        if !self.edges.has_reads() && !variable.is_ever_quiet {
            return;
        }
        let (clock, write) = (&mut self.threads[thread as usize], &mut self.writes[operand as usize]);
        if action.reads()
            && (self.edges.has_reads() || action != Action::Read)
            && let Some(write) = write
            && write.point.thread != thread
            && clock.learn(write)
            && self.edges == Edges::Reads
        {
            self.sources.insert(write.point);
        }
        if event.time >= variable.last_read {
            *write = None;
        } else if action.writes() {
            *write = Some(clock.stamp(event.after()));
        }
    }

    fn lock(&mut self, event: Event) {
        let Step { thread, action, operand: lock, .. } = event.step;
        let (clock, release) = (&mut self.threads[thread as usize], &mut self.releases[lock as usize]);
        match action {
            _ if event.time == self.survey.locks[lock as usize].last_use && action.releases() => {
                *release = None;
                self.shared_releases.remove(&lock);
            }
            Action::Release => *release = Some(clock.stamp(event.after())),
            Action::ReleaseShared => {
                self.shared_releases.entry(lock).or_default().insert(thread, clock.stamp(event.after()));
            }
            _ => {
                if let Some(release) = release.as_ref().filter(|release| release.point.thread != thread) {
                    clock.learn(release);
                }
                if !action.is_shared() && !self.shared_releases.is_empty() {
                    let shares = self.shared_releases.remove(&lock).unwrap_or_default();
                    shares.values().for_each(|share| _ = clock.learn(share));
                }
            }
        }
    }

    fn tell(&mut self, thread: Thread, stamp: Stamp) {
        self.threads[thread as usize].join(&stamp);
        self.sources.insert(stamp.point);
    }
}

impl Order for Clocks<'_> {
    fn respects_locks(&self) -> bool {
        self.edges.has_locks()
    }

    #[inline]
    fn clock(&self, thread: Thread) -> &Clock {
        &self.threads[thread as usize]
    }

    #[inline]
    fn pass(&mut self, event: Event) {
        let Step { thread, action, operand, .. } = event.step;
        match action {
            _ if action.accesses() => self.access(event),
            Action::Fork => self.tell(operand, self.clock(thread).stamp(event.after())),
            Action::Join => self.tell(thread, self.end_of(operand)),
            Action::Block => {}
            _ if self.edges.has_locks() => self.lock(event),
            _ => {}
        }
    }
}
