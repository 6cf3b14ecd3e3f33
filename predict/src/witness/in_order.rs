//! Checks all the witnesses that keep the trace's order, in one pass.
//!
//! Such a witness is a run if it has every step that one of its steps depends on, and if no thread takes a
//! lock that another was left holding. Both are settled where a thread leaves the witness, not at each step.

use std::cmp::Reverse;
use std::hint::select_unpredictable;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::{Promise, rejection};
use crate::locks::Claim;
use crate::walk::{Event, Point, entry};
use crate::{Action, Step};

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
    #[inline]
    fn need(&mut self, point: Point) {
        let needed = entry(&mut self.needs, point.thread);
        *needed = point.count.max(*needed);
    }
}

pub(super) struct Checker<'a> {
    threads: Vec<ThreadState<'a>>,
    /// The point after each variable's last write; the default needs nothing.
    writes: Vec<Point>,
    /// For a claim that some witness leaves held, how far each other thread goes in any such witness.
    left_held: FxHashMap<Claim, Vec<u32>>,
    exits: usize,
}

impl<'a> Checker<'a> {
    pub fn new(promises: &[Promise<'a>]) -> Checker<'a> {
        let mut threads = Vec::<ThreadState>::new();
        for Promise { witness, steps } in promises {
            for (thread, &count) in (0..).zip(&witness.counts) {
                let state = entry(&mut threads, thread);
                // A thread that is to make its first step must have been started.
                if count > 0 || steps.iter().any(|step| step.thread == thread) {
                    state.exits.push((count, &witness.counts));
                }
            }
        }
        threads.iter_mut().for_each(|state| state.exits.sort_by_key(|&(count, _)| Reverse(count)));
        let exits = threads.iter().map(|state| state.exits.len()).sum();
        Checker { threads, writes: Vec::new(), left_held: FxHashMap::default(), exits }
    }

    pub fn is_done(&self) -> bool {
        self.exits == 0
    }

    #[inline]
    pub fn check(&mut self, event: Event) -> Result<()> {
        if event.count == 0 {
            self.leave(event.before())?;
        }
        self.run(event)?;
        let exits = &self.threads[event.step.thread as usize].exits;
        if exits.last().is_some_and(|&(count, _)| count == event.count + 1) {
            self.leave(event.after())?;
        }
        Ok(())
    }

    #[inline]
    fn run(&mut self, event: Event) -> Result<()> {
        let Step { thread, action, operand, .. } = event.step;
        let state = &mut self.threads[thread as usize];
        state.count += 1;
        match action {
            _ if action.accesses() => {
                let write = entry(&mut self.writes, operand);
                state.need(select_unpredictable(action.reads(), *write, Point::default()));
                *write = select_unpredictable(action.writes(), event.after(), *write);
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

    #[cold]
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
