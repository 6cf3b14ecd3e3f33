//! The earlier accesses of a variable that a suspect may race with.
//!
//! Millions of variables may have one or two each, and a few may have hundreds of tracks that are searched often.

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

/// The reads or the writes of one variable by one thread at one location.
pub(super) struct Track {
    pub is_write: bool,
    /// Whether it is for all the locations that have no track of their own.
    is_mixed: bool,
    pub last: Access,
    past: Option<Box<Past>>,
}

#[derive(Default)]
struct Past {
    accesses: VecDeque<Access>,
    /// The count of the last access that was dropped for room, and the locks that all of those held.
    dropped: Option<(u32, Lockset)>,
    /// For each other thread, the count below which it can race with none of the accesses.
    cursors: FxHashMap<Thread, u32>,
}

/// Which accesses a track keeps besides its last: at most `room`, and none below `floor`.
#[derive(Clone, Copy)]
pub(super) struct Retention {
    pub room: usize,
    pub floor: u32,
}

impl Track {
    /// The first access from the count `known` on that `races` with the present step of `seeker`.
    /// Those before it are not offered to that thread again.
    pub fn find(
        &mut self,
        seeker: Thread,
        known: u32,
        mut races: impl FnMut(&Access) -> bool,
    ) -> Option<&Access> {
        let Some(past) = &mut self.past else { return Some(&self.last).filter(|&last| races(last)) };
        let cursor = past.cursors.entry(seeker).or_default();
        let start = known.max(*cursor);
        let older = past.accesses.range(past.accesses.partition_point(|access| access.count < start)..);
        let found =
            older.chain(Some(&self.last).filter(|last| last.count >= start)).find(|&access| races(access));
        *cursor = found.map_or(self.last.count + 1, |access| access.count);
        found
    }

    pub fn dropped(&self) -> Option<(u32, Lockset)> {
        self.past.as_ref()?.dropped
    }

    fn key(&self) -> (bool, Option<Location>) {
        (self.is_write, (!self.is_mixed).then_some(self.last.location))
    }

    fn push(&mut self, access: Access, Retention { room, floor }: Retention, locksets: &mut Locksets) {
        let previous = std::mem::replace(&mut self.last, access);
        // Of two accesses in one stretch, the later races with whatever the earlier does.
        if previous.stretch == self.last.stretch {
            return;
        }
        if previous.count < floor {
            self.past = None;
            return;
        }
        let past = self.past.get_or_insert_default();
        while past.accesses.pop_front_if(|first| first.count < floor).is_some() {}
        if past.accesses.len() == room
            && let Some(Access { count, held, .. }) = past.accesses.pop_front()
        {
            past.dropped =
                Some((count, past.dropped.map_or(held, |(_, guards)| locksets.common(guards, held))));
        }
        past.accesses.push_back(previous);
    }
}

/// One thread's tracks of one variable.
pub(super) struct Lane {
    pub thread: Thread,
    /// The count of its last access.
    pub last: u32,
    /// Sorted by key.
    pub tracks: Vec<Track>,
}

/// One variable's lanes, sorted by thread.
#[derive(Default)]
pub(super) struct Lanes(pub Vec<Lane>);

impl Lanes {
    pub fn push(
        &mut self,
        thread: Thread,
        is_write: bool,
        access: Access,
        retention: Retention,
        locksets: &mut Locksets,
    ) {
        let at = self.0.binary_search_by_key(&thread, |lane| lane.thread).unwrap_or_else(|at| {
            insert(&mut self.0, at, Lane { thread, last: 0, tracks: Vec::new() });
            at
        });
        let Lane { last, tracks, .. } = &mut self.0[at];
        *last = access.count;
        let mut place = tracks.binary_search_by_key(&(is_write, Some(access.location)), Track::key);
        let is_mixed = place.is_err() && tracks.len() >= MOST_TRACKS;
        if is_mixed {
            place = tracks.binary_search_by_key(&(is_write, None), Track::key);
        }
        match place {
            Ok(at) => tracks[at].push(access, retention, locksets),
            Err(at) => insert(tracks, at, Track { is_write, is_mixed, last: access, past: None }),
        }
    }
}

/// A `Vec` would make room for four at once.
fn insert<T>(list: &mut Vec<T>, at: usize, item: T) {
    if list.len() < 4 {
        list.reserve_exact(1);
    }
    list.insert(at, item);
}
