//! The earlier accesses of a variable that a suspect may race with.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::locks::{Lockset, Locksets};
use crate::order::Pin;
use crate::{Location, Thread};

/// How many tracks a thread has on one variable before its further locations share two.
const MOST_TRACKS: usize = 32;

pub(super) struct Access {
    pub count: u32,
    pub location: Location,
    pub held: Lockset,
    /// The part of its thread in which it lies: one with no acquire and nothing learnt.
    pub stretch: u32,
    pub _pin: Pin,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TrackKey {
    pub thread: Thread,
    pub is_write: bool,
    pub location: Option<Location>,
}

/// The reads or the writes of one variable by one thread at one location.
pub(super) struct Track {
    pub key: TrackKey,
    pub accesses: VecDeque<Access>,
    /// The count of the last access that was dropped for room, and the locks that all of those held.
    pub dropped: Option<(u32, Lockset)>,
    /// For each other thread, the count below which it can race with none of the accesses.
    pub cursors: FxHashMap<Thread, u32>,
}

impl Track {
    /// Keeps at most `room` accesses, and none below `floor`.
    pub fn push(&mut self, access: Access, floor: u32, room: usize, locksets: &mut Locksets) {
        // Of two accesses in one stretch, the later races with whatever the earlier does.
        self.accesses.pop_back_if(|last| last.stretch == access.stretch);
        while self.accesses.pop_front_if(|first| first.count < floor).is_some() {}
        if self.accesses.len() == room
            && let Some(Access { count, held, .. }) = self.accesses.pop_front()
        {
            self.dropped =
                Some((count, self.dropped.map_or(held, |(_, guards)| locksets.common(guards, held))));
        }
        self.accesses.push_back(access);
    }
}

/// One variable's tracks, sorted by key.
#[derive(Default)]
pub(super) struct Tracks(pub Vec<Track>);

impl Tracks {
    pub fn get(&mut self, key: TrackKey) -> &mut Track {
        let tracks = &mut self.0;
        let at = match tracks.binary_search_by_key(&key, |track| track.key) {
            Ok(at) => at,
            Err(at) => {
                let first = tracks.partition_point(|track| track.key.thread < key.thread);
                let is_full =
                    tracks.get(first + MOST_TRACKS - 1).is_some_and(|track| track.key.thread == key.thread);
                if is_full && key.location.is_some() {
                    return self.get(TrackKey { location: None, ..key });
                }
                // Most variables have one track, of one access.
                tracks.reserve_exact(usize::from(tracks.is_empty()));
                let accesses = VecDeque::with_capacity(1);
                tracks.insert(at, Track { key, accesses, dropped: None, cursors: FxHashMap::default() });
                at
            }
        };
        &mut self.0[at]
    }
}
