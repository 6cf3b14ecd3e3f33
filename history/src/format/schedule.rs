//! Hand-overs, each stored against the one before it.

use super::wire::{Cursor, Put, narrow};
use crate::error::Flaw;
use crate::{HandOver, Reason, ThreadId};

/// The thread that stops is not the one that the previous hand-over started.
const HAS_THREAD: u64 = 1;
/// The ordinal is not 0.
const HAS_ORDINAL: u64 = 2;
const REASON_SHIFT: u32 = 2;

/// What the previous hand-over of a block left.
#[derive(Default)]
pub struct ScheduleCodec {
    running: Option<ThreadId>,
    point: u64,
    micros: u64,
}

impl ScheduleCodec {
    pub fn encode(&mut self, hand_over: &HandOver, out: &mut impl Put) {
        let HandOver { thread, point, ordinal, reason, next, check, micros } = *hand_over;
        let (has_thread, has_ordinal) = (thread != self.running, ordinal != 0);
        let flags = u64::from(has_thread) * HAS_THREAD + u64::from(has_ordinal) * HAS_ORDINAL;
        out.put_number((reason as u64) << REASON_SHIFT | flags);
        if has_thread {
            put_thread(out, thread);
        }
        if has_ordinal {
            out.put_number(ordinal);
        }
        put_thread(out, next);
        out.put_number(point.wrapping_sub(self.point));
        out.put_number(micros.wrapping_sub(self.micros));
        out.put_raw(&check.to_le_bytes());
        *self = ScheduleCodec { running: next, point, micros };
    }

    pub fn decode(&mut self, from: &mut Cursor) -> Result<HandOver, Flaw> {
        let lead: u64 = from.number()?;
        let reason = Reason::ALL.iter().find(|&&reason| reason as u64 == lead >> REASON_SHIFT);
        let reason = *reason.ok_or(Flaw::Unknown("reason for a hand-over"))?;
        let thread = if lead & HAS_THREAD != 0 { take_thread(from)? } else { self.running };
        let ordinal = if lead & HAS_ORDINAL != 0 { from.number()? } else { 0 };
        let next = take_thread(from)?;
        let point = self.point.wrapping_add(from.number()?);
        let micros = self.micros.wrapping_add(from.number()?);
        let check = u32::from_le_bytes(from.array()?);
        *self = ScheduleCodec { running: next, point, micros };
        Ok(HandOver { thread, point, ordinal, reason, next, check, micros })
    }
}

fn put_thread(out: &mut impl Put, thread: Option<ThreadId>) {
    out.put_number(thread.map_or(0, |thread| u64::from(thread) + 1));
}

fn take_thread(from: &mut Cursor) -> Result<Option<ThreadId>, Flaw> {
    from.number::<u64>()?.checked_sub(1).map(narrow).transpose()
}
