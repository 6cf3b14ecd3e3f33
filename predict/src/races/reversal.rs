//! Optimistic sync-reversal races (Shi, Mathur and Pavlogiannis, 2024).
//!
//! The optimistic closure ends every critical section that can end without either access. A section that stays
//! open must then run after all the others on its lock. The accesses race if that order has no cycle with the
//! recorded order of conflicting steps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Instant;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::suspects::Suspects;
use super::tally::Tally;
use crate::locks::{Claim, Lockset, Locksets};
use crate::order::{Ideal, Section, Timeline};
use crate::survey::Survey;
use crate::walk::{Event, Point, walk_while};
use crate::{Action, Thread, Trace, Turn, Witness};

/// How many steps are kept in memory to be put in another order.
const MOST_STEPS: u32 = 20_000_000;

/// Returns false if it gave up.
pub(super) fn search(
    trace: &dyn Trace,
    survey: &Survey,
    suspects: &Suspects,
    deadline: Option<Instant>,
    tally: &mut Tally,
) -> Result<bool> {
    if suspects.last == 0 || survey.lengths.iter().sum::<u32>() > MOST_STEPS {
        return Ok(suspects.last == 0);
    }
    let (mut timeline, mut locksets) = (Timeline::new(survey, &suspects.sources), Locksets::default());
    let mut events = Vec::new();
    let mut accesses = FxHashMap::<u32, FxHashMap<Thread, Vec<(u32, Lockset)>>>::default();
    let mut is_in_time = true;
    walk_while(trace, |event @ Event { step, .. }| {
        if suspects.concern(event) {
            timeline.pin(event.before());
            let (threads, held) = (accesses.entry(step.operand).or_default(), locksets.held_by(step.thread));
            let is_suspect = suspects.accesses.contains(event.before());
            for (_, earlier) in threads.iter().filter(|&(&thread, _)| is_suspect && thread != step.thread) {
                let earlier = earlier.iter().rev().map(|&(index, held)| (events[index as usize], held));
                let unknown = |(other, _): &(Event, _)| !timeline.clock(step.thread).has_step(other.before());
                for (other, other_held) in earlier.take_while(unknown) {
                    if (step.action.writes() || other.step.action.writes())
                        && !locksets.exclude(held, other_held)
                        && tally.wants(other.step.location, event)
                        && let Some(witness) = witness(&timeline, &events, [other.before(), event.before()])
                    {
                        tally.add(other.before(), other.step.location, event, || Some(witness));
                    }
                    is_in_time = deadline.is_none_or(|deadline| Instant::now() < deadline);
                    if !is_in_time {
                        return Ok(false);
                    }
                }
            }
            threads.entry(step.thread).or_default().push((event.time - 1, held));
        } else if step.action.acquires() || step.action.releases() {
            locksets.follow(step);
        }
        timeline.pass(event);
        events.push(event);
        Ok(event.time < suspects.last)
    })?;
    Ok(is_in_time)
}

fn witness(timeline: &Timeline, events: &[Event], steps: [Point; 2]) -> Option<Witness> {
    let mut ideal = Ideal::empty(timeline.floor.len());
    steps.iter().for_each(|&step| ideal.reach(timeline, step));
    let is_harmless = |end: &Point| !steps.iter().any(|&step| timeline.needs(*end, step));
    while let Some(end) = ideal.open.iter().find_map(|&section| timeline.end_of(section).filter(is_harmless))
    {
        ideal.reach(timeline, end);
    }

    if ideal.open.iter().any(|one| ideal.open.iter().any(|&other| one.excludes(other))) {
        return None;
    }
    let overtaken = ideal.open.iter().filter(|&&section| timeline.is_overtaken(section, &ideal.counts));
    let Some(start) = overtaken.map(|section| section.time).min() else {
        return Some(Witness::in_order(ideal.counts));
    };
    let window: Vec<Event> =
        events[start as usize - 1..].iter().filter(|event| ideal.has_step(event.before())).copied().collect();
    let reordered = Graph::of(&window, &ideal.open).schedule(&window)?;
    Some(Witness { counts: ideal.counts, reordered })
}

/// Which steps of a window must precede which.
struct Graph {
    successors: Vec<Vec<usize>>,
    waits: Vec<u32>,
}

/// The last step that wrote a variable or ended an exclusive section, and the reads or shared sections since.
#[derive(Default)]
struct Uses {
    exclusive: Option<usize>,
    shared: Vec<usize>,
}

impl Uses {
    fn before(&self, is_shared: bool) -> impl Iterator<Item = usize> {
        self.exclusive.into_iter().chain(self.shared.iter().copied().take(if is_shared {
            0
        } else {
            usize::MAX
        }))
    }

    fn add(&mut self, step: usize, is_shared: bool) {
        if is_shared {
            self.shared.push(step);
        } else {
            self.exclusive = Some(step);
            self.shared.clear();
        }
    }
}

impl Graph {
    fn of(window: &[Event], open: &[Section]) -> Graph {
        let mut graph = Graph { successors: vec![Vec::new(); window.len()], waits: vec![0; window.len()] };
        let mut latest = FxHashMap::<Thread, usize>::default();
        let (mut variables, mut locks) =
            (FxHashMap::<u32, Uses>::default(), FxHashMap::<u32, Vec<usize>>::default());
        let mut sections = FxHashMap::<u32, Uses>::default();
        let mut left_open = Vec::new();
        for (at, &Event { step, time, .. }) in window.iter().enumerate() {
            graph.order(latest.insert(step.thread, at), at);
            match step.action {
                Action::Fork => _ = latest.insert(step.operand, at),
                Action::Join => graph.order(latest.get(&step.operand).copied(), at),
                Action::Block => {}
                action if action.accesses() => {
                    let uses = variables.entry(step.operand).or_default();
                    graph.order(uses.before(!action.writes()), at);
                    uses.add(at, !action.writes());
                }
                action if action.releases() => {
                    sections.entry(step.operand).or_default().add(at, action.is_shared());
                    locks.entry(step.operand).or_default().push(at);
                }
                _ if open.iter().any(|section| section.time == time) => left_open.push(at),
                action => {
                    graph.order(sections.entry(step.operand).or_default().before(action.is_shared()), at)
                }
            }
        }
        for at in left_open {
            let acquire = window[at].step;
            let releases = locks.get(&acquire.operand).into_iter().flatten().copied().filter(|&release| {
                let release = window[release].step;
                release.thread != acquire.thread && Claim::of(release).excludes(Claim::of(acquire))
            });
            graph.order(releases, at);
        }
        graph
    }

    fn order(&mut self, earlier: impl IntoIterator<Item = usize>, later: usize) {
        for earlier in earlier {
            self.successors[earlier].push(later);
            self.waits[later] += 1;
        }
    }

    /// The order closest to the recorded one, unless there is a cycle.
    fn schedule(mut self, window: &[Event]) -> Option<Vec<Turn>> {
        let mut ready: BinaryHeap<_> =
            (0..window.len()).filter(|&at| self.waits[at] == 0).map(Reverse).collect();
        let mut turns = Vec::<Turn>::new();
        while let Some(Reverse(at)) = ready.pop() {
            let thread = window[at].step.thread;
            match turns.last_mut() {
                Some(turn) if turn.thread == thread => turn.steps += 1,
                _ => turns.push(Turn { thread, steps: 1 }),
            }
            for &later in &self.successors[at] {
                self.waits[later] -= 1;
                if self.waits[later] == 0 {
                    ready.push(Reverse(later));
                }
            }
        }
        self.waits.iter().all(|&waits| waits == 0).then_some(turns)
    }
}
