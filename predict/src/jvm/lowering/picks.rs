//! Finds the events that may make steps.

use std::hint::select_unpredictable;

use wiretap_history::{Event, Kind};

use crate::jvm::sharing::Sharing;

pub const CHUNK: usize = 512;

/// An event of a chunk that may make steps.
#[derive(Clone, Copy, Default)]
pub struct Pick {
    pub place: u16,
    /// How many points come before it, and the place after the last of them.
    pub points: u16,
    pub after_point: u16,
}

/// Lists the events about shared objects, and then the chunk's end. Returns how many there are of the former.
///
/// Most events are not among them, and which are is unpredictable, so this takes no branch.
pub fn pick(events: &[Event], sharing: &Sharing, picks: &mut [Pick; CHUNK + 1]) -> usize {
    let (mut count, mut next) = (0, Pick::default());
    for event in events {
        let is_point = event.code() == Kind::Point as u8;
        picks[count % CHUNK] = next;
        let is_wanted = sharing.use_of(event.object).is_shared() | (event.code() == Kind::Synchronise as u8);
        count += usize::from(is_wanted & !is_point);
        next.place += 1;
        next.points += u16::from(is_point);
        next.after_point = select_unpredictable(is_point, next.place, next.after_point);
    }
    picks[count] = next;
    count
}
