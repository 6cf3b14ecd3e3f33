//! Weak causal precedence (Kini, Mathur and Viswanathan, 2017).
//!
//! A release precedes a later access under the same lock that conflicts with one in its section, and a later
//! release of that lock if any part of its section does. Happens-before extends the order at both ends.

use rustc_hash::{FxHashMap, FxHashSet};

use super::clock::{Clock, Stamp};
use super::{Clocks, Edges, Order};
use crate::locks::Claim;
use crate::survey::Survey;
use crate::walk::Event;
use crate::{Action, Step, Thread};

pub(crate) struct WeakCausalOrder<'a> {
    happens_before: Clocks<'a>,
    threads: Vec<Clock>,
    open: Vec<Vec<OpenSection>>,
    locks: FxHashMap<u32, LockPast>,
    survey: &'a Survey,
}

struct OpenSection {
    claim: Claim,
    start: u32,
    /// Each variable, with whether it was written.
    accesses: FxHashSet<(u32, bool)>,
    /// Whether another thread can learn of a part of the section alone.
    is_divisible: bool,
}

#[derive(Default)]
struct LockPast {
    /// What preceded the last exclusive release, and all the shared ones.
    released: [Option<Clock>; 2],
    /// For a variable and whether it was written, the end of each thread's last section that did so.
    accesses: FxHashMap<(u32, bool), Vec<(Claim, Stamp)>>,
    /// Each thread's divisible sections: its count at the start, and the end.
    sections: FxHashMap<(Thread, Claim), Vec<(u32, Stamp)>>,
}

impl<'a> WeakCausalOrder<'a> {
    pub fn new(survey: &'a Survey) -> WeakCausalOrder<'a> {
        WeakCausalOrder {
            happens_before: Clocks::new(survey, Edges::Locks),
            threads: vec![Clock::zero(survey.threads); survey.threads],
            open: (0..survey.threads).map(|_| Vec::new()).collect(),
            locks: FxHashMap::default(),
            survey,
        }
    }

    fn acquire(&mut self, Event { step, count, .. }: Event) {
        let (claim, thread) = (Claim::of(step), step.thread as usize);
        let past = self.locks.entry(claim.lock).or_default();
        for released in past.released[..if claim.is_shared { 1 } else { 2 }].iter().flatten() {
            self.threads[thread].merge(released);
        }
        let accesses = FxHashSet::default();
        self.open[thread].push(OpenSection { claim, start: count, accesses, is_divisible: false });
    }

    fn release(&mut self, event: Event) {
        let (claim, thread) = (Claim::of(event.step), event.step.thread);
        let (open, clock) = (&mut self.open[thread as usize], &mut self.threads[thread as usize]);
        let at = open.iter().rposition(|section| section.claim == claim).expect("the survey checked it");
        let (section, past) = (open.remove(at), self.locks.entry(claim.lock).or_default());
        // One lesson can bring the start of another section.
        while past.sections.iter().any(|(&(other, held), sections)| {
            let begun = sections.partition_point(|&(start, _)| start < clock.counts()[other as usize]);
            held.excludes(claim) && sections[..begun].last().is_some_and(|(_, end)| clock.learn(end))
        }) {}
        let end = self.happens_before.clock(thread).stamp(event.after());
        for access in section.accesses {
            let ends = past.accesses.entry(access).or_default();
            ends.retain(|(held, earlier)| earlier.point.thread != thread || *held != claim);
            ends.push((claim, end.clone()));
        }
        if section.is_divisible {
            past.sections.entry((thread, claim)).or_default().push((section.start, end));
        }
        match &mut past.released[usize::from(claim.is_shared)] {
            Some(released) if claim.is_shared => released.merge(clock),
            released => *released = Some(clock.clone()),
        }
    }
}

impl Order for WeakCausalOrder<'_> {
    fn approach(&mut self, access: Event) {
        let Step { thread, action, operand: variable, .. } = access.step;
        for section in &mut self.open[thread as usize] {
            section.accesses.insert((variable, action.writes()));
            let past = &self.locks[&section.claim.lock].accesses;
            let reads = past.get(&(variable, false)).filter(|_| action.writes());
            for (held, end) in
                past.get(&(variable, true)).into_iter().chain(reads).flat_map(|ends| ends.iter().rev())
            {
                if end.point.thread != thread && held.excludes(section.claim) {
                    self.threads[thread as usize].learn(end);
                }
            }
        }
    }

    fn clock(&self, thread: Thread) -> &Clock {
        &self.threads[thread as usize]
    }

    fn pass(&mut self, event: Event) {
        let Step { thread, action, operand, .. } = event.step;
        let clocks = &self.happens_before;
        match action {
            Action::Fork => self.threads[operand as usize].join(&clocks.clock(thread).stamp(event.after())),
            Action::Join => self.threads[thread as usize].join(&clocks.end_of(operand)),
            Action::QuietRead | Action::Update => {
                if let Some(write) = clocks.last_write(operand).filter(|write| write.point.thread != thread) {
                    self.threads[thread as usize].learn(write);
                }
            }
            _ if action.acquires() => self.acquire(event),
            _ if action.releases() => self.release(event),
            _ => {}
        }
        let is_signal = action.writes() && self.survey.variables[operand as usize].is_ever_quiet;
        if is_signal || action.releases() || action == Action::Fork {
            self.open[thread as usize].iter_mut().for_each(|section| section.is_divisible = true);
        }
        self.happens_before.pass(event);
    }
}
