//! Checks all the witnesses that keep the trace's order, in one pass.
//!
//! Such a witness is a run if it has every step that one of its steps depends on, and if no thread takes a
//! lock that another was left holding. Both are settled where a thread leaves the witness, not at each step.

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::{Promise, rejection};
use crate::locks::Claim;
use crate::walk::{Event, Point, entry, walk_while};
use crate::{Action, Step, Trace};

#[derive(Default)]
struct ThreadState<'a> {
    /// How many steps of each thread its own steps so far depend on directly.
    needs: Vec<u32>,
    count: u32,
    held: Vec<Claim>,
    /// The witnesses that it has yet to leave, each with its count there. The next is last.
    exits: Vec<(u32, &'a [u32])>,
}

impl ThreadState<'_> {
    fn need(&mut self, point: Point) {
        let needed = entry(&mut self.needs, point.thread);
        *needed = point.count.max(*needed);
    }
}

struct Checker<'a> {
    threads: Vec<ThreadState<'a>>,
    writes: Vec<Option<Point>>,
    /// For a claim that some witness leaves held, how far each other thread goes in any such witness.
    left_held: FxHashMap<Claim, Vec<u32>>,
    exits: usize,
}

pub(super) fn check(trace: &dyn Trace, promises: &[Promise]) -> Result<()> {
    let Some(first) = promises.first() else { return Ok(()) };
    let mut threads: Vec<_> = first.witness.counts.iter().map(|_| ThreadState::default()).collect();
    for Promise { witness, steps } in promises {
        for ((thread, state), &count) in (0..).zip(&mut threads).zip(&witness.counts) {
            // A thread that is to make its first step must have been started.
            if count > 0 || steps.iter().any(|step| step.thread == thread) {
                state.exits.push((count, &witness.counts));
            }
        }
    }
    threads.iter_mut().for_each(|state| state.exits.sort_by_key(|&(count, _)| std::cmp::Reverse(count)));
    let exits = threads.iter().map(|state| state.exits.len()).sum();
    let mut checker = Checker { threads, writes: Vec::new(), left_held: FxHashMap::default(), exits };
    walk_while(trace, |event| {
        if event.count == 0 {
            checker.leave(event.before())?;
        }
        checker.run(event)?;
        checker.leave(event.after())?;
        Ok(checker.exits > 0)
    })?;
    ensure!(checker.exits == 0, rejection("it is longer than the trace"));
    Ok(())
}

impl Checker<'_> {
    #[inline]
    fn run(&mut self, event: Event) -> Result<()> {
        let Step { thread, action, operand, .. } = event.step;
        let state = &mut self.threads[thread as usize];
        state.count += 1;
        match action {
            _ if action.accesses() => {
                let write = entry(&mut self.writes, operand);
                if let Some(write) = write.filter(|_| action.reads()) {
                    state.need(write);
                }
                if action.writes() {
                    *write = Some(event.after());
                }
            }
            _ if action.acquires() => {
                let claim = Claim::of(event.step);
                state.held.push(claim);
                for held in [false, true].map(|is_shared| Claim { lock: operand, is_shared }) {
                    let reach = self.left_held.get(&held).filter(|_| held.excludes(claim));
                    let is_free = reach.is_none_or(|reach| reach[thread as usize] <= event.count);
                    ensure!(is_free, rejection("two threads hold one lock"));
                }
            }
            Action::Fork => self.threads[operand as usize].need(event.after()),
            Action::Join => {
                let ended = &self.threads[operand as usize];
                let needs = (0..).zip(&ended.needs).map(|(thread, &count)| Point { thread, count });
                let needs: Vec<Point> =
                    needs.chain([Point { thread: operand, count: ended.count }]).collect();
                needs.into_iter().for_each(|point| self.threads[thread as usize].need(point));
            }
            Action::Block => {}
            _ => state.held.retain(|&held| held != Claim::of(event.step)),
        }
        Ok(())
    }

    #[inline]
    fn leave(&mut self, point: Point) -> Result<()> {
        let state = &mut self.threads[point.thread as usize];
        while let Some((_, counts)) = state.exits.pop_if(|&mut (count, _)| count == point.count) {
            self.exits -= 1;
            let has_all = state.needs.iter().zip(counts).all(|(needed, count)| needed <= count);
            ensure!(has_all, rejection("a step lacks one that it depends on"));
            for &claim in &state.held {
                let reach = self.left_held.entry(claim).or_insert_with(|| vec![0; counts.len()]);
                reach.iter_mut().zip(counts).for_each(|(reach, &count)| *reach = count.max(*reach));
            }
        }
        Ok(())
    }
}
