//! Follows calls and returns in bulk.
//!
//! A frame that closes right after it opens leaves any stack as it was. Striking out such pairs again and again,
//! which vector instructions do well, leaves few events for [`CallStack::apply`] and its mispredicted branches.

use std::mem;

use crate::bulk::{Aligned, Columns, GROUP, Marks, STRETCH, Stretch, kernels};
use crate::{CallStack, Event, Kind, Kinds, Names, SiteId};

/// The kinds that a [`CallStack`] follows.
const KINDS: Kinds =
    Kinds::of(&[Kind::Enter, Kind::Exit, Kind::Unwind, Kind::Catch, Kind::Call, Kind::Return]);

/// The most events that can wait.
const MOST: usize = 3 * STRETCH;

type Room = Box<Aligned<[u32; MOST + 2 * GROUP]>>;

/// A list that can be thinned out.
struct List {
    items: Room,
    spare: Room,
}

impl List {
    fn new() -> List {
        let room = || Box::new(Aligned([0; MOST + 2 * GROUP]));
        List { items: room(), spare: room() }
    }

    fn retain(&mut self, marks: &Marks) -> usize {
        mem::swap(&mut self.items, &mut self.spare);
        kernels::pick_u32(&self.spare[..], marks, &mut self.items[..])
    }
}

/// Events that wait to be applied to a [`CallStack`].
pub struct PendingFrames {
    tags: List,
    len: usize,
    marks: Marks,
}

impl PendingFrames {
    pub fn new() -> PendingFrames {
        PendingFrames { tags: List::new(), len: 0, marks: Marks::default() }
    }

    /// Whether a stretch might not fit.
    pub fn is_full(&self) -> bool {
        self.len + STRETCH > MOST
    }

    pub fn push(&mut self, stretch: Stretch) {
        stretch.mark(KINDS, &mut self.marks);
        self.len += kernels::pick_u32(&stretch.columns.tags, &self.marks, &mut self.tags.items[self.len..]);
    }

    /// Applies the waiting events to `stack`.
    pub fn settle(&mut self, stack: &mut CallStack, names: &Names) {
        self.strike_out_pairs(|_| {});
        for &tag in &self.tags.items[..mem::take(&mut self.len)] {
            stack.apply(&Event { tag, ..Event::default() }, names, |_| {});
        }
    }

    /// Shows `follow` the marks of the events that each round keeps.
    fn strike_out_pairs(&mut self, mut follow: impl FnMut(&Marks)) {
        // A round costs about as much as applying one event in sixteen, and two more.
        let mut before = usize::MAX;
        while before - self.len > 2 + self.len / 16 && self.len > 8 {
            self.tags.items[self.len] = 0;
            kernels::mark_unpaired(&self.tags.items[..], self.len, &mut self.marks);
            before = mem::replace(&mut self.len, self.tags.retain(&self.marks));
            follow(&self.marks);
        }
    }
}

/// Applies many events to a [`CallStack`] at once, several times faster than [`CallStack::apply`].
pub struct CallFollower {
    pending: PendingFrames,
    /// For each pending event, its index in its stretch.
    indexes: List,
    places: Box<[u32; STRETCH]>,
    columns: Box<Columns>,
}

impl Default for CallFollower {
    fn default() -> CallFollower {
        let places = Box::new(std::array::from_fn(|place| place as u32));
        CallFollower { pending: PendingFrames::new(), indexes: List::new(), places, columns: Box::default() }
    }
}

impl CallFollower {
    /// Tells `abandoned` each call that an exception ended, after the index of the event that shows it.
    pub fn apply_all(
        &mut self,
        stack: &mut CallStack,
        events: &[Event],
        names: &Names,
        mut abandoned: impl FnMut(usize, SiteId),
    ) {
        let CallFollower { pending, indexes, places, columns } = self;
        for (first, events) in (0..).step_by(STRETCH).zip(events.chunks(STRETCH)) {
            pending.push(Stretch::new(events, columns));
            kernels::pick_u32(&places[..], &pending.marks, &mut indexes.items[..]);
            pending.strike_out_pairs(|marks| _ = indexes.retain(marks));
            for &index in &indexes.items[..mem::take(&mut pending.len)] {
                stack.apply(&events[index as usize], names, |site| abandoned(first + index as usize, site));
            }
        }
    }
}
