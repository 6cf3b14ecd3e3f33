//! The pass that finds which accesses could race at all, so that the costly one keeps little.

use anyhow::Result;

use super::conflicts::Conflicts;
use crate::Trace;
use crate::locks::Locksets;
use crate::order::{Clocks, Edges, Order};
use crate::survey::Survey;
use crate::walk::{Event, Points};

/// How many steps share one floor.
const ERA: u32 = if cfg!(test) { 2 } else { 1 << 14 };

/// The accesses that conflict with an earlier one which they neither depend on nor share a lock with.
#[derive(Default)]
pub(super) struct Suspects {
    pub accesses: Points,
    /// The time of each variable's last suspect.
    variables: Vec<u32>,
    pub last: u32,
    pub sources: Points,
    /// For each era with a suspect, the steps that all suspects from then on depend on.
    floors: Vec<(u32, Vec<u32>)>,
}

impl Suspects {
    pub fn of(trace: &dyn Trace, survey: &Survey) -> Result<Suspects> {
        let mut suspects = Suspects { variables: vec![0; survey.variables.len()], ..Suspects::default() };
        let (mut clocks, mut conflicts) = (Clocks::new(survey, Edges::Reads), Conflicts::new(survey));
        let mut locksets = Locksets::default();
        let mut last_eras = vec![None; survey.threads];
        survey.shared().walk_while(trace, |event @ Event { step, .. }| {
            if step.action.accesses() {
                let (clock, mut is_suspect) = (clocks.clock(step.thread), false);
                conflicts.access(event, clock, &mut locksets, |_| (), |_| is_suspect = true);
                if is_suspect {
                    suspects.accesses.insert(event.before());
                    (suspects.variables[step.operand as usize], suspects.last) = (event.time, event.time);
                    // Clocks only grow, so a thread's first suspect of an era has its least.
                    if last_eras[step.thread as usize].replace(event.time / ERA) != Some(event.time / ERA) {
                        suspects.lower_floor(event, clock.counts());
                    }
                }
            } else if step.action.acquires() || step.action.releases() {
                locksets.follow(step);
            }
            clocks.pass(event);
            Ok(true)
        })?;
        for later in (1..suspects.floors.len()).rev() {
            let (earlier, later) = suspects.floors.split_at_mut(later);
            lower(&mut earlier[earlier.len() - 1].1, &later[0].1);
        }
        Ok(Suspects { sources: clocks.sources, ..suspects })
    }

    /// Whether `event` can race, and is a suspect or has one after it on its variable.
    #[inline]
    pub fn concern(&self, event: Event) -> bool {
        event.step.action.can_race() && event.time <= self.variables[event.step.operand as usize]
    }

    pub fn is_last_of_variable(&self, event: Event) -> bool {
        event.time == self.variables[event.step.operand as usize]
    }

    /// The floor from `time` on, and the time until which there is no higher one.
    pub fn floor(&self, time: u32) -> (&[u32], u32) {
        let (era, floor) = &self.floors[self.floors.partition_point(|(era, _)| *era < time / ERA)];
        (floor, era * ERA + (ERA - 1))
    }

    fn lower_floor(&mut self, suspect: Event, clock: &[u32]) {
        let mut counts = clock.to_vec();
        counts[suspect.step.thread as usize] = suspect.count;
        match self.floors.last_mut() {
            Some((era, floor)) if *era == suspect.time / ERA => lower(floor, &counts),
            _ => self.floors.push((suspect.time / ERA, counts)),
        }
    }
}

fn lower(floor: &mut [u32], counts: &[u32]) {
    floor.iter_mut().zip(counts).for_each(|(floor, &count)| *floor = count.min(*floor));
}
