//! A few events, with their parts side by side.

use super::{GROUP, Marks, kernels};
use crate::{Event, Kinds};

/// The most events in a stretch: enough to make up for starting each loop, and few enough to stay in the cache.
pub const STRETCH: usize = 1024;

/// Room for some parts of a stretch's events.
#[repr(align(64))]
pub struct Columns {
    pub tags: [u32; STRETCH],
    /// The low halves of the values.
    pub values: [u32; STRETCH],
    pub codes: [u8; STRETCH],
}

impl Default for Columns {
    fn default() -> Columns {
        Columns { tags: [0; STRETCH], values: [0; STRETCH], codes: [0; STRETCH] }
    }
}

/// Up to [`STRETCH`] consecutive events.
#[derive(Clone, Copy)]
pub struct Stretch<'a> {
    pub events: &'a [Event],
    pub columns: &'a Columns,
}

impl<'a> Stretch<'a> {
    pub fn new(events: &'a [Event], columns: &'a mut Columns) -> Stretch<'a> {
        kernels::split(events, columns);
        Stretch { events, columns }
    }

    pub fn mark(self, kinds: Kinds, marks: &mut Marks) {
        kernels::mark_codes(&self.columns.codes, self.events.len(), kinds.bits(), marks);
    }
}

/// The most items whose places can be listed.
const MOST: usize = 3 * STRETCH;

/// Room for the places of marked items.
pub struct Places([u16; MOST + GROUP]);

impl Default for Places {
    fn default() -> Places {
        Places([0; MOST + GROUP])
    }
}

impl Places {
    /// The places of the marked items, in order.
    pub fn list(&mut self, marks: &Marks) -> &[u16] {
        let len = kernels::list_places(marks, &mut self.0);
        &self.0[..len]
    }
}
