//! Keeps the schedule in step with the events.
//!
//! Both count points, but only the order of threads says which of the hand-overs at one point came before an event.

use std::iter::Peekable;

use super::ScheduleReader;
use crate::{Error, HandOver, Reason, ThreadId};

/// Reads the hand-overs up to the turn in which an event happened.
pub struct Turns {
    schedule: Peekable<ScheduleReader>,
    running: Option<ThreadId>,
}

impl Turns {
    pub(super) fn new(schedule: ScheduleReader) -> Turns {
        Turns { schedule: schedule.peekable(), running: Some(0) }
    }

    /// Gives `visit` the hand-overs before an event of `thread` at `point`. Events must come in order.
    pub fn reach(
        &mut self,
        thread: ThreadId,
        point: u64,
        mut visit: impl FnMut(HandOver),
    ) -> Result<(), Error> {
        loop {
            let is_running = self.running == Some(thread);
            let is_past = |next: &Result<HandOver, Error>| {
                next.as_ref().ok().is_none_or(|next| next.point < point || next.point == point && !is_running)
            };
            let Some(hand_over) = self.schedule.next_if(is_past).transpose()? else { return Ok(()) };
            self.running = hand_over.next;
            visit(hand_over);
        }
    }

    /// Says that the latest event called `Thread.sleep`, so that the next one comes after any such hand-over.
    pub fn expect_sleep(&mut self) {
        if matches!(self.schedule.peek(), Some(Ok(HandOver { reason: Reason::Sleeping, .. }))) {
            self.running = None;
        }
    }

    /// Gives `visit` all the remaining hand-overs.
    pub fn finish(self, mut visit: impl FnMut(HandOver)) -> Result<(), Error> {
        { self.schedule }.try_for_each(|hand_over| hand_over.map(&mut visit))
    }
}
