//! What each open level of a nest has to take into account when it ends, beyond what the level above it did.

use crate::travioli::survey::Link;

/// How a sighting differs from what it was in the level above.
#[derive(Clone, Copy)]
pub enum Change {
    /// It is seen with this link: in this level only, or else down to where it is `Gone`.
    Seen {
        link: Link,
        is_only_here: bool,
    },
    Gone {
        was_reached: bool,
    },
    /// Its cell has been written since a higher level told of it.
    Stale,
}

/// One level's notes, the latest first. The default is empty.
#[derive(Clone, Copy, Default)]
pub struct List(u32);

struct Note {
    sighting: u32,
    change: Change,
    next: List,
}

/// The lists of all levels in one table, since there may be millions of short ones.
#[derive(Default)]
pub struct Notes {
    /// A list is an index plus one.
    notes: Vec<Note>,
    free: List,
}

impl Notes {
    #[inline]
    pub fn push(&mut self, list: &mut List, sighting: u32, change: Change) {
        let note = Note { sighting, change, next: *list };
        *list = match self.free.0.checked_sub(1) {
            Some(at) => {
                std::mem::replace(&mut self.free, std::mem::replace(&mut self.notes[at as usize], note).next)
            }
            None => {
                self.notes.push(note);
                List(self.notes.len() as u32)
            }
        };
    }

    /// Takes the latest note off `list`.
    #[inline]
    pub fn pop(&mut self, list: &mut List) -> Option<(u32, Change)> {
        let note = &mut self.notes[list.0.checked_sub(1)? as usize];
        (*list, note.next, self.free) = (note.next, self.free, *list);
        Some((note.sighting, note.change))
    }

    pub fn clear(&mut self) {
        self.notes.clear();
        self.free = List::default();
    }
}
