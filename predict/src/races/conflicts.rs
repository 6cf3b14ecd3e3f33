//! Finds the accesses that conflict with an earlier one which no order or lock keeps apart from them.

use crate::locks::{Lockset, Locksets};
use crate::order::Clock;
use crate::survey::Survey;
use crate::walk::{Event, Point};
use crate::{Action, Location};

/// An access that no later one stands in for.
pub(super) struct Record<E> {
    count: u32,
    pub location: Location,
    held: Lockset,
    /// The variable's next older record, or `NONE`.
    next: u32,
    thread: u16,
    is_write: bool,
    /// Whether it had no conflict, under just the locks in `held`.
    is_clear: bool,
    pub evidence: E,
}

impl<E> Record<E> {
    pub fn point(&self) -> Point {
        Point { thread: self.thread.into(), count: self.count }
    }
}

const NONE: u32 = 0;
/// How many records are kept only because their locks differ. Merging the rest can only add conflicts.
const MOST_VARIANTS: u32 = 4;

/// The records of all variables, as linked lists in one table, since most have one or two.
pub(super) struct Conflicts<'a, E> {
    survey: &'a Survey,
    heads: Vec<u32>,
    /// A link is an index plus one.
    records: Vec<Record<E>>,
    free: Vec<u32>,
}

impl<'a, E> Conflicts<'a, E> {
    pub fn new(survey: &'a Survey) -> Self {
        Conflicts { survey, heads: vec![NONE; survey.variables.len()], records: Vec::new(), free: Vec::new() }
    }

    /// Takes in an access, and gives `found` some of its conflicts: at least one, if it has any.
    #[inline]
    pub fn access(
        &mut self,
        event: Event,
        clock: &Clock,
        locksets: &mut Locksets,
        evidence: impl FnOnce(&Clock) -> E,
        mut found: impl FnMut(&Record<E>),
    ) {
        let Event { step, time, count } = event;
        let variable = &self.survey.variables[step.operand as usize];
        if !variable.can_race() {
            return;
        }
        let (is_write, held) = (step.action == Action::Write, locksets.held_by(step.thread));
        let is_last = time >= variable.last_use();
        let is_kept = step.action.can_race() && !is_last && (is_write || time < variable.last_write);
        let (mut kept_locks, mut variants, mut is_clear) = (held, 0, true);
        let head = &mut self.heads[step.operand as usize];
        let (mut previous, mut link) = (NONE, *head);
        while link != NONE {
            let record = &self.records[link as usize - 1];
            let is_own = u32::from(record.thread) == step.thread;
            let is_ordered = is_own || clock.has_step(record.point());
            let conflicts = step.action.can_race() && (is_write || record.is_write);
            if conflicts && !is_ordered && !locksets.exclude(record.held, held) {
                found(record);
                is_clear = false;
            }
            // Whatever would race with the record then races with this access too.
            let mut is_replaced = is_kept && is_ordered && (is_write || !record.is_write);
            if is_replaced && !locksets.is_subset(kept_locks, record.held) {
                variants += 1;
                // An initialisation under no lock stays apart, or it would cost the others theirs.
                is_replaced = variants > MOST_VARIANTS && record.held != Lockset::EMPTY;
                if is_replaced {
                    kept_locks = locksets.common(kept_locks, record.held);
                }
            }
            // What did not conflict with the thread's earlier access does not with this one.
            let is_settled = is_own
                && record.is_clear
                && (record.is_write || !is_write)
                && locksets.is_subset(record.held, held);
            let next = record.next;
            if is_last || is_replaced || !record.is_write && time >= variable.last_write {
                self.free.push(link);
                match previous {
                    NONE => *head = next,
                    _ => self.records[previous as usize - 1].next = next,
                }
            } else {
                previous = link;
            }
            link = if is_settled && !is_last { NONE } else { next };
        }
        if is_kept {
            let record = Record {
                count,
                location: step.location,
                held: kept_locks,
                next: *head,
                thread: step.thread as u16,
                is_write,
                is_clear: is_clear && kept_locks == held,
                evidence: evidence(clock),
            };
            *head = self.free.pop().unwrap_or(self.records.len() as u32 + 1);
            match self.records.get_mut(*head as usize - 1) {
                Some(free) => *free = record,
                None => self.records.push(record),
            }
        }
    }
}
