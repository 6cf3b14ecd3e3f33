//! Compares each read with the last known value of its place.

use std::hint::select_unpredictable;

use rustc_hash::FxHashMap;
use serde::Serialize;
use wiretap_history::{Event, Kind, Names, Note, ObjectId, ValueType};

use super::Fault;
use super::heap::{Heap, Width};
use super::places::{Excuse, Places};
use crate::subject::{Field, UnknownSubject};
use crate::value::Value;

/// What became of the reads that broke no rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Reads {
    /// Saw the last known value.
    pub confirmed: u64,
    /// Were the first access to their place, which held a default, a constant or a clone's copy.
    pub first_seen: u64,
    /// Saw another value, in a place that can change without an event.
    pub written_by_untraced_code: UntracedWrites,
}

impl Reads {
    /// Whether an access read another value than the known one. Any other read is counted here.
    #[inline]
    fn is_surprise(&mut self, is_read: bool, old: Option<u64>, bits: u64) -> bool {
        match old {
            Some(old) if old != bits => return is_read,
            Some(_) => self.confirmed += u64::from(is_read),
            None => self.first_seen += u64::from(is_read),
        }
        false
    }
}

/// Reads of values that untraced code wrote, by the reason that it could.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct UntracedWrites {
    /// Any array can be passed to the JDK.
    pub array_elements: u64,
    /// The field is declared by a class that is not traced, or not known.
    pub untraced_classes: u64,
    /// The field's class has a native method, or was opened to reflection or a handle.
    pub exposed_classes: u64,
    /// Some instruction writes the field without an event.
    pub unrecorded_writes: u64,
}

/// Follows the reads and writes of a history whose events are in their true order.
pub struct Memory<'a> {
    names: &'a Names,
    places: Places<'a>,
    heap: Heap,
    references: ShortReferences,
    reads: Reads,
}

impl<'a> Memory<'a> {
    pub fn new(names: &'a Names, notes: &[Note]) -> Memory<'a> {
        let places = Places::new(names, notes);
        Memory {
            names,
            places,
            heap: Heap::new(),
            references: ShortReferences::default(),
            reads: Reads::default(),
        }
    }

    pub fn reads(&self) -> Reads {
        self.reads
    }

    /// Must succeed before this many accesses are applied.
    pub fn make_room(&mut self, accesses: usize) -> bool {
        self.heap.make_room(accesses)
    }

    /// Applies a read or write of a field. If a read saw a wrong value, returns the bits that it should have
    /// seen; the wrong one is adopted, so that it is reported once.
    #[inline]
    pub fn access_field(&mut self, event: &Event) -> Result<Option<u64>, UnknownSubject> {
        let place = self.places.field(event.subject()).ok_or_else(|| UnknownSubject(event.kind()))?;
        let bits = self.references.stored_bits(event.value, place.of_type, place.slot.width);
        let old = self.heap.replace_field(event.object, place.group, place.slot, bits);
        if self.reads.is_surprise(event.code() == Kind::ReadField as u8, old, bits) {
            let untraced = &mut self.reads.written_by_untraced_code;
            match place.excuse {
                Some(Excuse::UntracedClass) => untraced.untraced_classes += 1,
                Some(Excuse::ExposedClass) => untraced.exposed_classes += 1,
                Some(Excuse::UnrecordedWrite) => untraced.unrecorded_writes += 1,
                None => return Ok(old),
            }
        }
        Ok(None)
    }

    /// Applies reads and writes of array elements.
    #[inline(never)]
    pub fn access_elements<'e>(
        &mut self,
        events: impl Iterator<Item = &'e Event>,
    ) -> Result<(), UnknownSubject> {
        for event in events {
            let (of_type, width) =
                self.places.element(event.subject()).ok_or_else(|| UnknownSubject(event.kind()))?;
            let bits = self.references.stored_bits(event.value, of_type, width);
            let old = self.heap.replace_element(event.object, event.index, width, bits);
            let is_surprise = self.reads.is_surprise(event.code() == Kind::ReadElement as u8, old, bits);
            self.reads.written_by_untraced_code.array_elements += u64::from(is_surprise);
        }
        Ok(())
    }

    /// Describes a read for which [`access_field`](Self::access_field) returned `old`.
    #[cold]
    pub fn wrong_value(&self, read: &Event, old: u64) -> Result<Fault, UnknownSubject> {
        let Field { name, of_type, .. } =
            Field::at(read.subject(), self.names).ok_or(UnknownSubject(read.kind()))?;
        let expected = if of_type == ValueType::Reference { self.references.restore(old) } else { old };
        Ok(Fault::WrongValue {
            field: name,
            expected: Value { of_type, bits: expected },
            found: Value { of_type, bits: read.value },
        })
    }
}

/// Stand-ins of 32 bits for the rare ids that need more than 31.
#[derive(Default)]
struct ShortReferences {
    stand_ins: FxHashMap<ObjectId, u64>,
    objects: Vec<ObjectId>,
}

impl ShortReferences {
    /// The first stand-in. Ids below it stand for themselves.
    const FIRST: u64 = 1 << 31;

    /// What the heap keeps of a value.
    #[inline]
    fn stored_bits(&mut self, value: u64, of_type: ValueType, width: Width) -> u64 {
        // One branch that is almost never taken, rather than one on the type.
        let largest = select_unpredictable(of_type == ValueType::Reference, Self::FIRST - 1, u64::MAX);
        if value > largest { self.shorten(value) } else { value & width.mask() }
    }

    #[cold]
    fn shorten(&mut self, object: ObjectId) -> u64 {
        *self.stand_ins.entry(object).or_insert_with(|| {
            self.objects.push(object);
            Self::FIRST + self.objects.len() as u64 - 1
        })
    }

    fn restore(&self, bits: u64) -> ObjectId {
        bits.checked_sub(Self::FIRST).map_or(bits, |rank| self.objects[rank as usize])
    }
}
