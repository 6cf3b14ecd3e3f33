//! Turns objects, values and indexes into differences from what their sites had last, and back.

use std::cell::Cell;
use std::mem;

use super::{Differences, table};
use crate::Kind::*;
use crate::bulk::{Marks, Places, STRETCH, kernels, load_ahead};
use crate::{Event, Kinds};

/// The kinds that have neither an object nor, apart from a branch's outcome, a value.
const BARE: Kinds = Kinds::of(&[Point, Exit, Unwind, Catch, Call, Return, Branch, LibraryCall]);
const INDEXED: Kinds = Kinds::of(&[
    Allocate,
    ReadElement,
    WriteElement,
    Argument,
    InnerReadElement,
    InnerWriteElement,
    InnerAllocate,
    ReadRange,
    WriteRange,
    RawRead,
    RawWrite,
    Synchronise,
]);

/// Sites share a slot if their ids' low bits agree. That keeps neighbouring sites on the same cache lines.
const SLOTS: usize = 1 << 14;

/// Whether `event` has no parts but those that are stored for its kind.
pub fn is_storable(event: &Event) -> bool {
    let is_bare = event.object == 0 && event.value <= u64::from(event.kind() == Branch);
    (is_bare || !BARE.contains(event.kind())) && (event.index == 0 || INDEXED.contains(event.kind()))
}

/// The places of the events in a stretch that have operands.
pub struct Holders<'a> {
    /// Those with an object and a value.
    wide: &'a [u16],
    indexed: &'a [u16],
}

impl<'a> Holders<'a> {
    /// Finds them from the codes of the stretch's `len` events.
    pub fn find(
        codes: &[u8; STRETCH],
        len: usize,
        marks: &mut Marks,
        places: &'a mut [Places; 2],
    ) -> Holders<'a> {
        let [wide, indexed] = places;
        let mut list = |set, places: &'a mut Places| {
            kernels::mark_codes(codes, len, set, marks);
            places.list(marks)
        };
        Holders { wide: list(!BARE.bits(), wide), indexed: list(INDEXED.bits(), indexed) }
    }

    /// How many differences they have: first all pairs of object and value, then all indexes.
    pub fn differences(&self) -> usize {
        2 * self.wide.len() + self.indexed.len()
    }
}

#[inline(always)]
fn slot(event: &Event) -> usize {
    event.tag as usize % SLOTS
}

/// The latest operands in each slot.
pub struct Operands {
    pairs: Box<[[u64; 2]; SLOTS]>,
    indexes: Box<[u32; SLOTS]>,
}

impl Operands {
    pub fn new() -> Operands {
        Operands { pairs: table(), indexes: table() }
    }

    pub fn forget(&mut self) {
        self.pairs.fill([0; 2]);
        self.indexes.fill(0);
    }

    #[inline(never)]
    pub fn subtract(&mut self, holders: &Holders, events: &[Event], differences: &mut Differences) {
        let &Holders { wide, indexed } = holders;
        let (of_pairs, of_indexes) = differences.split_at_mut(2 * wide.len());
        let load = |&place: &u16| (&events[usize::from(place)], slot(&events[usize::from(place)]));
        let (pairs, of_pairs) = (&mut *self.pairs, &mut of_pairs.as_chunks_mut().0[..wide.len()]);
        load_ahead(wide, load, |rank, (&Event { object, value, .. }, slot)| {
            let old = mem::replace(&mut pairs[slot], [object, value]);
            of_pairs[rank] = [object.wrapping_sub(old[0]), value.wrapping_sub(old[1])];
        });
        let (indexes, of_indexes) = (&mut *self.indexes, &mut of_indexes[..indexed.len()]);
        load_ahead(indexed, load, |rank, (&Event { index, .. }, slot)| {
            of_indexes[rank] = index.wrapping_sub(mem::replace(&mut indexes[slot], index)) as i32 as u64;
        });
    }

    #[inline(never)]
    pub fn add(&mut self, holders: &Holders, differences: &Differences, events: &mut [Event]) {
        let &Holders { wide, indexed } = holders;
        let (of_pairs, of_indexes) = differences.split_at(2 * wide.len());
        let events = Cell::from_mut(events).as_slice_of_cells();
        let load = |&place: &u16| (&events[usize::from(place)], slot(&events[usize::from(place)].get()));
        let (pairs, of_pairs) = (&mut *self.pairs, &of_pairs.as_chunks::<2>().0[..wide.len()]);
        load_ahead(wide, load, |rank, (event, slot)| {
            let [object, value] = [0, 1].map(|part| pairs[slot][part].wrapping_add(of_pairs[rank][part]));
            pairs[slot] = [object, value];
            event.set(Event { object, value, ..event.get() });
        });
        let indexes = &mut *self.indexes;
        load_ahead(indexed, load, |rank, (event, slot)| {
            indexes[slot] = indexes[slot].wrapping_add(of_indexes[rank] as u32);
            event.set(Event { index: indexes[slot], ..event.get() });
        });
    }
}
