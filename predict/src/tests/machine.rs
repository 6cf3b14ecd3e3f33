//! The definitions, applied by brute force to short traces.

use std::collections::{BTreeSet, HashSet};

use crate::locks::Claim;
use crate::{Action, Step, Thread};

/// A state of some schedule of a trace.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    done: u64,
    /// The index of each variable's last write.
    writes: [Option<u8>; 4],
}

/// Threads in a ring with the locks that they wait for, from the lowest thread.
pub type Ring = Vec<(Thread, u32)>;

/// All that some schedule reaches.
#[derive(Default)]
pub struct Reached {
    /// The indexes of the earlier and the later access.
    pub races: BTreeSet<(usize, usize)>,
    pub deadlocks: BTreeSet<Ring>,
}

struct Machine<'a> {
    trace: &'a [Step],
    keeps_sections_in_order: bool,
}

/// Tries every schedule of a part of `trace` in which each read sees the same write.
pub fn explore(trace: &[Step], keeps_sections_in_order: bool) -> Reached {
    let machine = Machine { trace, keeps_sections_in_order };
    let (mut seen, mut pending, mut reached) = (HashSet::new(), vec![State::default()], Reached::default());
    while let Some(state) = pending.pop() {
        let next: Vec<usize> = (0..trace.len()).filter(|&at| machine.is_next(&state, at)).collect();
        for &at in &next {
            reached
                .races
                .extend(next.iter().filter(|&&other| conflict(trace, at, other)).map(|&other| (at, other)));
            machine.rings(&state, &next, vec![at], &mut reached.deadlocks);
            pending.extend(machine.run(&state, at).filter(|after| seen.insert(after.clone())));
        }
    }
    reached
}

pub fn conflict(trace: &[Step], earlier: usize, later: usize) -> bool {
    let (one, other) = (trace[earlier], trace[later]);
    earlier < later
        && one.thread != other.thread
        && one.operand == other.operand
        && (one.action.can_race() && other.action.can_race())
        && (one.action.writes() || other.action.writes())
}

pub fn last_write(trace: &[Step], read: usize) -> Option<usize> {
    trace[..read].iter().rposition(|step| step.action.writes() && step.operand == trace[read].operand)
}

/// Whether thread order, a fork or a join puts `earlier` just before `later`.
pub fn is_structural(earlier: Step, later: Step) -> bool {
    let forks = |thread| earlier.action == Action::Fork && earlier.operand == thread;
    earlier.thread == later.thread
        || forks(later.thread)
        || later.action == Action::Join && (later.operand == earlier.thread || forks(later.operand))
}

impl State {
    fn has(&self, at: usize) -> bool {
        self.done >> at & 1 == 1
    }
}

impl Machine<'_> {
    fn is_next(&self, state: &State, at: usize) -> bool {
        !state.has(at)
            && (0..at)
                .all(|earlier| state.has(earlier) || !is_structural(self.trace[earlier], self.trace[at]))
    }

    /// Whether `thread` holds something that excludes `claim`.
    fn blocks(&self, state: &State, thread: Thread, claim: Claim) -> bool {
        let steps =
            self.trace.iter().enumerate().filter(|&(at, step)| {
                state.has(at) && step.thread == thread && Claim::of(*step).excludes(claim)
            });
        steps
            .map(|(_, step)| i32::from(step.action.acquires()) - i32::from(step.action.releases()))
            .sum::<i32>()
            > 0
    }

    fn run(&self, state: &State, at: usize) -> Option<State> {
        let (step, mut after) = (self.trace[at], State { done: state.done | 1 << at, ..*state });
        if step.action.reads()
            && state.writes[step.operand as usize].map(usize::from) != last_write(self.trace, at)
        {
            return None;
        }
        if step.action.writes() {
            after.writes[step.operand as usize] = Some(at as u8);
        }
        let is_overtaken = (at..self.trace.len()).any(|later| {
            state.has(later)
                && self.trace[later].action.acquires()
                && Claim::of(self.trace[later]).excludes(Claim::of(step))
        });
        let is_held = (0..4).any(|other| other != step.thread && self.blocks(state, other, Claim::of(step)));
        let must_wait = step.action.acquires() && (is_held || self.keeps_sections_in_order && is_overtaken);
        (!must_wait).then_some(after)
    }

    fn rings(&self, state: &State, next: &[usize], path: Vec<usize>, rings: &mut BTreeSet<Ring>) {
        let (first, last) = (self.trace[path[0]], self.trace[path[path.len() - 1]]);
        if !last.action.can_block() {
            return;
        }
        if (path.len() > 1 || last.action == Action::Block)
            && self.blocks(state, first.thread, Claim::of(last))
        {
            rings.insert(path.iter().map(|&at| (self.trace[at].thread, self.trace[at].operand)).collect());
        }
        for &at in next.iter().filter(|at| !path.contains(at)) {
            if self.trace[at].thread > first.thread
                && self.blocks(state, self.trace[at].thread, Claim::of(last))
            {
                self.rings(state, next, [&path[..], &[at]].concat(), rings);
            }
        }
    }
}
