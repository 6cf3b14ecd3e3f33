//! Checks a witness with an order of its own, by running it.

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::{Promise, rejection};
use crate::locks::CheckedLocksets;
use crate::walk::{Event, Point, entry, walk_while};
use crate::{Action, Thread, Trace};

/// The trace in memory.
#[derive(Default)]
struct Recorded {
    events: Vec<Event>,
    /// For each event, the time of the write that it read, or 0.
    seen: Vec<u32>,
    /// The indexes of each thread's events.
    threads: Vec<Vec<u32>>,
    forks: FxHashMap<Thread, Point>,
}

pub(super) fn check(trace: &dyn Trace, promises: &[Promise]) -> Result<()> {
    let Some(first) = promises.first() else { return Ok(()) };
    let mut recorded =
        Recorded { threads: vec![Vec::new(); first.witness.counts.len()], ..Recorded::default() };
    let mut writes = Vec::new();
    walk_while(trace, |event| {
        recorded.threads[event.step.thread as usize].push(event.time - 1);
        recorded.seen.push(access(&mut writes, event));
        recorded.events.push(event);
        if event.step.action == Action::Fork {
            recorded.forks.insert(event.step.operand, event.before());
        }
        Ok(true)
    })?;
    promises.iter().try_for_each(|promise| recorded.run(promise))
}

/// Does to memory what `event` does. Returns the time of the write that it reads, or 0.
fn access(writes: &mut Vec<u32>, Event { step, time, .. }: Event) -> u32 {
    let seen = if step.action.reads() { *entry(writes, step.operand) } else { 0 };
    if step.action.writes() {
        *entry(writes, step.operand) = time;
    }
    seen
}

impl Recorded {
    fn run(&self, Promise { witness, steps }: &Promise) -> Result<()> {
        let mut prefix = witness.counts.clone();
        for turn in &witness.reordered {
            ensure!(prefix[turn.thread as usize] >= turn.steps, rejection("its turns exceed its counts"));
            prefix[turn.thread as usize] -= turn.steps;
        }
        let early = self.events.iter().filter(|event| event.count < prefix[event.step.thread as usize]);
        let late = witness.reordered.iter().flat_map(|turn| (0..turn.steps).map(|_| turn.thread));
        let (mut counts, mut writes, mut locks) =
            (vec![0; prefix.len()], Vec::new(), CheckedLocksets::default());
        let is_started = |thread, counts: &[u32]| {
            self.forks.get(&thread).is_none_or(|fork| counts[fork.thread as usize] > fork.count)
        };
        for thread in early.map(|event| event.step.thread).chain(late) {
            let next = self.threads[thread as usize].get(counts[thread as usize] as usize);
            let index =
                *next.ok_or_else(|| anyhow::anyhow!(rejection("it is longer than the trace")))? as usize;
            let event @ Event { step, .. } = self.events[index];
            ensure!(
                event.count > 0 || is_started(thread, &counts),
                rejection("a thread acts before its start")
            );
            ensure!(access(&mut writes, event) == self.seen[index], rejection("a read sees another write"));
            if step.action == Action::Join {
                let has_ended =
                    counts[step.operand as usize] as usize == self.threads[step.operand as usize].len();
                ensure!(
                    has_ended && is_started(step.operand, &counts),
                    rejection("a thread is joined before its end")
                );
            } else if step.action.acquires() || step.action.releases() {
                ensure!(locks.follow(event).is_ok(), rejection("two threads hold one lock"));
            }
            counts[thread as usize] += 1;
        }
        let are_started = steps.iter().all(|step| is_started(step.thread, &counts));
        ensure!(are_started, rejection("a thread acts before its start"));
        Ok(())
    }
}
